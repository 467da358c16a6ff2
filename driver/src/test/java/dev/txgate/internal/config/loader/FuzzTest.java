package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.GateException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Damages a sound file at random. Search further with {@code -Dfuzz.seed=N -Dfuzz.rounds=N}. */
class FuzzTest extends LoaderFixture {
    private static final String SOUND = """
            mode: enforce
            maxFailedRows: 10 # shown
            timeout: 30s
            mask: [email, "staff.salary"]
            concurrency: {lockTable: txgate_lock, bestEffort: false}
            trust:
              triggers: ['*']
            checks:
              - &first
                name: a
                query: |
                  SELECT COUNT(*)
                  FROM orders
                mustBeBetween: [0, 1.5e2]
              - <<: *first
                name: b
                description: "In\\twords"
                watch: [orders]
            """;

    private static final List<String> PIECES = List.of(
            "\n",
            "\r",
            "\t",
            " ",
            "  ",
            ": ",
            "- ",
            "? ",
            ",",
            "[",
            "]",
            "{",
            "}",
            "'",
            "\"",
            "#",
            "|",
            ">",
            "|9",
            ">-",
            "&first ",
            "*first",
            "&x ",
            "*x",
            "<<: ",
            "!",
            "!!",
            "!!merge ",
            "!!int ",
            "!<%",
            "!%ff ",
            "\n---\n",
            "\n...\n",
            "%YAML 1.2\n---\n",
            "%YAML 99999999999.1\n",
            "%TAG ! %",
            "\\",
            "\\x",
            "\\UFFFFFFFF",
            "\\ud800",
            "~",
            "null",
            "e999",
            "9999999999999999999",
            "PT9999999999999999H",
            "\0",
            "\uFEFF",
            "\u0085",
            "\u2028",
            "😀",
            "\ninclude: a.yaml\n",
            "\ninclude: 'sub/{[a-\\*'\n",
            "\ninclude: classpath:\n");

    @Test
    void damagedFilesEitherLoadOrAreRefusedWithAPlace() throws Exception {
        Random random = new Random(Long.getLong("fuzz.seed", 1));
        int rounds = Integer.getInteger("fuzz.rounds", 2_000);
        int loaded = 0;
        for (int round = 0; round < rounds; round++) {
            byte[] file = damage(random);
            Files.write(folder.resolve("a.yaml"), file);
            String shown = new String(file, StandardCharsets.UTF_8);
            try {
                assertThat(loadFrom("a.yaml").checks()).as(shown).isNotEmpty();
                loaded++;
            } catch (GateException refusal) {
                assertThat(refusal.getSQLState()).isEqualTo("TG003");
                assertThat(refusal.getMessage()).as(shown).contains("a.yaml:");
            } catch (RuntimeException | StackOverflowError crash) {
                throw new AssertionError("Round " + round + " crashed on:\n" + shown, crash);
            }
        }
        assertThat(loaded).as("files that still loaded").isBetween(rounds / 100, rounds / 2);
    }

    private static byte[] damage(Random random) {
        StringBuilder text = new StringBuilder(SOUND);
        for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
            int at = random.nextInt(8) == 0 ? 0 : random.nextInt(text.length());
            int end = Math.min(text.length(), at + random.nextInt(30));
            String piece = PIECES.get(random.nextInt(PIECES.size()));
            switch (random.nextInt(6)) {
                case 0 -> text.delete(at, end);
                case 1 -> text.insert(random.nextInt(text.length()), text.substring(at, end));
                case 2 -> text.insert(at, piece.repeat(random.nextInt(2_000)));
                case 3 -> text.replace(at, end, piece);
                default -> text.insert(at, piece);
            }
        }
        byte[] bytes =
                text.toString().getBytes(random.nextInt(10) == 0 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
        if (random.nextInt(10) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }
}
