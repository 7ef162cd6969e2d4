package dev.verbena.uverbs;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Looks for rdma-core in the usual places, to explain why a command never opened the device. It cannot be a check made
 * beforehand, since a program may bring its own copy.
 */
record HostLibraries(List<File> folders) {
    private static final List<String> SYSTEM_FOLDERS = List.of(
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib/aarch64-linux-gnu",
            "/usr/lib64",
            "/usr/lib",
            "/usr/local/lib64",
            "/usr/local/lib");

    static HostLibraries of(Map<String, String> environment) {
        List<String> folders = new ArrayList<>(SYSTEM_FOLDERS);
        folders.addAll(List.of(environment.getOrDefault("LD_LIBRARY_PATH", "").split(":")));
        if (environment.containsKey("CONDA_PREFIX")) {
            folders.add(environment.get("CONDA_PREFIX") + "/lib");
        }
        return new HostLibraries(folders.stream().map(File::new).toList());
    }

    /** Says what is missing, and which package has it. */
    Optional<String> problem() {
        if (folders.stream().noneMatch(folder -> new File(folder, "libibverbs.so.1").isFile())) {
            return Optional.of(
                    "libibverbs was not found. Install libibverbs1 and ibverbs-providers on Debian or Ubuntu,"
                            + " libibverbs on Fedora, or rdma-core from conda-forge.");
        }
        if (folders.stream()
                .flatMap(folder -> Stream.of(folder, new File(folder, "libibverbs")))
                .noneMatch(HostLibraries::hasProvider)) {
            return Optional.of(
                    "libibverbs's rxe provider was not found. Install ibverbs-providers on Debian or Ubuntu, or"
                            + " your distribution's own libibverbs in place of a vendor's.");
        }
        return Optional.empty();
    }

    private static boolean hasProvider(File folder) {
        String[] providers = folder.list((_, name) -> name.matches("librxe-rdmav[0-9]+\\.so"));
        return providers != null && providers.length > 0;
    }
}
