package dev.txgate.cli;

import dev.txgate.internal.report.PendingFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file of SQL that an option names. */
final class SqlFile {
    private static final int MAX_SCRIPT_BYTES = 16 << 20;

    private SqlFile() {}

    static String read(Path file) throws BadUsage {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_SCRIPT_BYTES + 1);
            if (bytes.length > MAX_SCRIPT_BYTES) {
                throw new BadUsage(file + " is larger than 16 MiB; take the data out of it, and load that separately");
            }
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            if (text.indexOf('\0') >= 0) {
                throw new CharacterCodingException();
            }
            return text;
        } catch (CharacterCodingException e) {
            throw new BadUsage(file + " is not UTF-8 text; save it as that");
        } catch (IOException e) {
            throw new BadUsage("cannot read " + file + ": " + PendingFile.reason(e));
        }
    }
}
