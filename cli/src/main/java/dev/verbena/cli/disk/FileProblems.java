package dev.verbena.cli.disk;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Builds messages for file errors. The JDK's most common file exceptions have a path but no reason. */
public final class FileProblems {
    private FileProblems() {}

    public static String describe(FileSystemException problem) {
        return problem.getFile() + ": "
                + switch (problem) {
                    case NoSuchFileException _ -> "no such file or directory";
                    case AccessDeniedException _ -> "permission denied";
                    default -> requireNonNullElse(problem.getReason(), "cannot be opened");
                };
    }
}
