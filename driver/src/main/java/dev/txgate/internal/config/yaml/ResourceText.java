package dev.txgate.internal.config.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads a file as text with plain line feeds. It is UTF-8, unless a byte order mark says otherwise. */
final class ResourceText {
    private ResourceText() {}

    static String read(ConfigResource source) {
        SourceLocation file = SourceLocation.whole(source.toString());
        byte[] bytes;
        try (InputStream in = source.open()) {
            bytes = in.readNBytes(ParserLimits.FILE_BYTES + 1);
        } catch (IOException failure) {
            throw new ConfigError(
                    file, "cannot be read (" + ResourceLocator.reason(failure) + ")", "name a readable file");
        }
        if (bytes.length > ParserLimits.FILE_BYTES) {
            throw new ConfigError(file, "is larger than 1 MiB", "split it, and list the parts under include");
        }
        StringBuilder decoded = new StringBuilder();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
            for (int c = reader.read(); c >= 0; c = reader.read()) {
                decoded.append((char) c);
            }
        } catch (IOException malformed) {
            // A guess at a legacy code page could change a literal in a query.
            String before = plain(decoded);
            throw new ConfigError(
                    file.atLine(lineAt(before, before.length())), "this is not UTF-8", "save the file as UTF-8");
        }
        return plain(decoded);
    }

    /** Files joined end to end have a byte order mark at the start of a later line too. */
    private static String plain(StringBuilder text) {
        return text.toString().replaceAll("\r\n?", "\n").replaceAll("(?m)^\uFEFF+", "");
    }

    static int lineAt(String text, int offset) {
        return 1 + (int) text.chars().limit(offset).filter(c -> c == '\n').count();
    }
}
