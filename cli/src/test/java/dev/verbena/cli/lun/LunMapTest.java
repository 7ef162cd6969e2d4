package dev.verbena.cli.lun;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LunMapTest {
    private static final Path FILE = Path.of("map.json");
    private static final LunMap MAP =
            new LunMap(0x02ab, List.of(image(0, "é\n\"a"), image(2, "b").asRetired(), Lun.ofMemory(3, null, 4096)));

    /** The sample is what version 1 of the format is. Every later release must read it: never change it. */
    @Test
    void aMapOfVersionOneIsRead() throws Exception {
        byte[] sample = """
                {"version": 1, "ioc_guid": "02000000000000ab", "config": "/etc/verbena/target.toml", "luns": [
                  {"lun": 2, "path": "/srv/db.img", "file_id": "file-2", "serial": "db", "block_size": 4096, "retired": true}]}
                """.getBytes(UTF_8);

        LunMap map = LunMapFormat.decode(sample, 0x0200_0000_0000_00abL, FILE);

        assertThat(map.config()).isEqualTo("/etc/verbena/target.toml");
        assertThat(map.luns())
                .extracting(Lun::number, Lun::path, Lun::fileId, Lun::serial, Lun::blockSize, Lun::retired)
                .containsExactly(tuple(2, "/srv/db.img", "file-2", "db", 4096, true));
    }

    @Test
    void aMapReadsBackAlsoAsAnEditorSavesIt() throws Exception {
        String json = new String(LunMapFormat.encode(MAP), UTF_8);

        for (byte[] saved : List.of(
                json.getBytes(UTF_8), ("\uFEFF" + json.replace("\n", "\r\n")).getBytes(UTF_8), json.getBytes(UTF_16))) {
            assertThat(LunMapFormat.decode(saved, MAP.guid(), FILE)).isEqualTo(MAP);
        }
    }

    @Test
    void aMapWithAnyByteChangedIsReadWholeOrRefusedByName() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            byte[] json = LunMapFormat.encode(MAP);
            json[random.nextInt(json.length)] = (byte) random.nextInt(256);
            try {
                assertThat(LunMapFormat.decode(json, MAP.guid(), FILE).luns()).hasSize(3);
            } catch (BadLunMapException e) {
                assertThat(e).hasMessageStartingWith("The LUN map map.json ");
            }
        }
    }

    @Test
    void overAnyRestartsThatFollowTheAdviceNoNumberMeansTwoImages() {
        Random random = new Random(2);
        for (int run = 0; run < 200; run++) {
            LunMap map = new LunMap(1, List.of());
            Map<Integer, String> meanings = new HashMap<>();
            List<String> names = new ArrayList<>(List.of("a", "b", "c", "d", "e", "f"));
            for (int restart = 0; restart < 10; restart++) {
                Collections.shuffle(names, random);
                List<Lun> wanted = IntStream.rangeClosed(0, random.nextInt(names.size()))
                        .mapToObj(i -> image(i, names.get(i)))
                        .toList();
                LunChanges changes = new LunChanges(map, wanted);
                if (!changes.conflicts().isEmpty()) {
                    Map<Integer, Integer> safe = changes.safeNumbers().orElseThrow();
                    wanted = wanted.stream()
                            .map(lun -> image(safe.getOrDefault(lun.number(), -1), names.get(lun.number())))
                            .toList();
                    assertThat(new LunChanges(map, wanted).conflicts()).isEmpty();
                }
                for (Lun lun : wanted) {
                    assertThat(meanings.computeIfAbsent(lun.number(), _ -> lun.name()))
                            .isEqualTo(lun.name());
                }
                map = map.serving(wanted);
            }
        }
    }

    @Test
    void pastTheLimitTheMapOfTheTargetThatStartedLongestAgoIsRemoved(@TempDir Path state) throws Exception {
        LunMapStore store = new LunMapStore(state);
        store.write(MAP);
        for (long guid = 1; guid < LunMapStore.MAX_MAPS; guid++) {
            Files.setLastModifiedTime(Files.createFile(store.fileOf(guid << 16)), FileTime.fromMillis(1000 * guid));
        }

        store.write(new LunMap(7, List.of()));

        assertThat(store.guids()).hasSize(LunMapStore.MAX_MAPS).contains(7L).doesNotContain(1L << 16);
        assertThat(store.read(MAP.guid())).contains(MAP);
    }

    @Test
    void theStateFolderIsSystemdsOrElseTheUsers() {
        assertThat(StateFolder.byDefault(Map.of("STATE_DIRECTORY", "/a:/b", "XDG_STATE_HOME", "/x"), "/h"))
                .contains(Path.of("/a"));
        assertThat(StateFolder.byDefault(Map.of("XDG_STATE_HOME", "/x"), "/h")).contains(Path.of("/x/verbena"));
        assertThat(StateFolder.byDefault(Map.of("XDG_STATE_HOME", "relative"), "/h"))
                .contains(Path.of("/h/.local/state/verbena"));
        assertThat(StateFolder.byDefault(Map.of(), "?")).isEmpty();
    }

    private static Lun image(int number, String name) {
        return new Lun(number, "/" + name, "id " + name, "id " + name, 512, false);
    }
}
