package dev.verbena.acceptance.run;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a class of tests of {@code verbena run}. Its methods may take a {@link NativeRun} as their last parameter. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("extended")
@EnabledOnOs(OS.LINUX)
@ExtendWith(NativeRun.Resolver.class)
public @interface NativeTest {}
