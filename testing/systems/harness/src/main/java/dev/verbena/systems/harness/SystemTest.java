package dev.verbena.systems.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a class whose tests take a {@link SystemRun} as a parameter. The timeout is longer than {@link
 * RunningProcess#DEADLINE}, whose failure shows what the process printed.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(SystemRunResolver.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
public @interface SystemTest {}
