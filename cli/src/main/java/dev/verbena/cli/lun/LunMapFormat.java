package dev.verbena.cli.lun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.cli.output.Json;
import dev.verbena.verbs.support.ShellWords;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A LUN map as JSON, which docs/luns.md describes. Keys that it does not know are ignored. */
final class LunMapFormat {
    private static final int VERSION = 1;
    private static final JsonMapper READER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private LunMapFormat() {}

    static byte[] encode(LunMap map) {
        ObjectNode root = Json.object()
                .put("version", VERSION)
                .put("ioc_guid", HexFormat.of().toHexDigits(map.guid()));
        if (map.config() != null) {
            root.put("config", map.config());
        }
        ArrayNode luns = root.putArray("luns");
        map.luns()
                .forEach(lun -> luns.addObject()
                        .put("lun", lun.number())
                        .put("path", lun.path())
                        .put("file_id", lun.fileId())
                        .put("serial", lun.serial())
                        .put("block_size", lun.blockSize())
                        .put("retired", lun.retired()));
        return (root.toPrettyString() + "\n").getBytes(UTF_8);
    }

    /** {@code file} is only for messages. */
    static LunMap decode(byte[] json, long guid, Path file) throws BadLunMapException {
        try {
            JsonNode root = READER.readTree(json);
            int version = number(root, "version", 1, Integer.MAX_VALUE);
            if (version > VERSION) {
                throw bad(
                        file,
                        "has format version " + version + ", and this release reads only version " + VERSION
                                + ". Run the newer release that wrote it");
            }
            String expected = HexFormat.of().toHexDigits(guid);
            require(expected.equals(text(root, "ioc_guid")), "ioc_guid must be " + expected + ", as in its name");
            require(root.path("luns").isArray(), "luns must be an array");
            Map<Integer, Lun> luns = new HashMap<>();
            for (JsonNode entry : root.path("luns")) {
                Lun lun = decodeLun(entry);
                require(luns.put(lun.number(), lun) == null, "LUN " + lun.number() + " is in it twice");
            }
            return new LunMap(guid, List.copyOf(luns.values()), root.has("config") ? text(root, "config") : null);
        } catch (JacksonException e) {
            var at = e.getLocation();
            throw damaged(file, "it is not valid JSON" + (at == null ? "" : " at line " + at.getLineNr()));
        } catch (IllegalArgumentException e) {
            throw damaged(file, String.valueOf(e.getMessage()));
        }
    }

    private static Lun decodeLun(JsonNode entry) {
        require(entry.path("retired").isBoolean(), "retired must be true or false");
        return new Lun(
                number(entry, "lun", 0, Lun.MAX_NUMBER),
                text(entry, "path"),
                text(entry, "file_id"),
                text(entry, "serial"),
                number(entry, "block_size", 512, 4096),
                entry.path("retired").booleanValue());
    }

    private static int number(JsonNode parent, String key, int least, int most) {
        JsonNode value = parent.path(key);
        require(
                value.isInt() && value.intValue() >= least && value.intValue() <= most,
                key + " must be a whole number from " + least + (most == Integer.MAX_VALUE ? "" : " to " + most));
        return value.intValue();
    }

    private static @Nullable String text(JsonNode parent, String key) {
        JsonNode value = parent.path(key);
        require(value.isString() || value.isNull(), key + " is missing, or is not a string");
        return value.isNull() ? null : value.stringValue();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static BadLunMapException damaged(Path file, String how) {
        return bad(file, "is damaged: " + how + ". Restore it");
    }

    private static BadLunMapException bad(Path file, String problemAndAdvice) {
        return new BadLunMapException("The LUN map " + ShellWords.quote(file.toString()) + " " + problemAndAdvice
                + ", or check that every image has the number that hosts know it by, and remove the map.");
    }
}
