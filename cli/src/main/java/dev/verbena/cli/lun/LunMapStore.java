package dev.verbena.cli.lun;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The LUN maps in a state folder: one file for each target, named by its {@code ioc_guid}. */
public final class LunMapStore {
    static final int MAX_MAPS = 1024;

    /** Room for every LUN with a path of 4,096 bytes. */
    private static final int MAX_BYTES = 80 << 20;

    private static final int GUID_DIGITS = 16;

    private final Path folder;

    /** Creates nothing until a map is written. */
    public LunMapStore(Path stateFolder) {
        folder = stateFolder.resolve("lun-maps");
    }

    Path fileOf(long guid) {
        return folder.resolve(HexFormat.of().toHexDigits(guid) + ".json");
    }

    Optional<LunMap> read(long guid) throws IOException {
        Path file = fileOf(guid);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
            throw LunMapFormat.damaged(file, "it is not a regular file of at most " + (MAX_BYTES >> 20) + " MiB");
        }
        return Optional.of(LunMapFormat.decode(Files.readAllBytes(file), guid, file));
    }

    /** The targets that have a map, with the one that started last first. */
    List<Long> guids() throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        Map<Long, FileTime> started = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "[0-9a-f]".repeat(GUID_DIGITS) + ".json")) {
            for (Path file : files) {
                try {
                    long guid = HexFormat.fromHexDigitsToLong(file.getFileName().toString(), 0, GUID_DIGITS);
                    started.put(guid, Files.getLastModifiedTime(file));
                } catch (NoSuchFileException _) {
                    // Another target has just removed it.
                }
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException(e.getCause());
        }
        return started.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** After a crash or a power cut, the file holds either the old map or the new one. */
    void write(LunMap map) throws IOException {
        Files.createDirectories(folder);
        Path draft = folder.resolve(UUID.randomUUID() + ".tmp");
        try {
            Files.write(draft, LunMapFormat.encode(map), CREATE_NEW, WRITE, DSYNC);
            Files.move(draft, fileOf(map.guid()), ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        try (FileChannel directory = FileChannel.open(folder)) {
            directory.force(true);
        } catch (IOException _) {
            // Not every system can flush a directory, and the map is in place.
        }
        List<Long> others = guids().stream().filter(guid -> guid != map.guid()).toList();
        for (int i = MAX_MAPS - 1; i < others.size(); i++) {
            Files.deleteIfExists(fileOf(others.get(i)));
        }
    }
}
