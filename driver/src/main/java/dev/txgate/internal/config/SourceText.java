package dev.txgate.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Reads a file as text with plain line feeds, in any encoding that YAML allows. */
final class SourceText {
    private SourceText() {}

    static String read(Source source) {
        Place file = Place.whole(source.toString());
        byte[] bytes;
        try (InputStream in = source.open()) {
            bytes = in.readNBytes(Limits.FILE_BYTES + 1);
        } catch (IOException failure) {
            throw new Problem(file, "cannot be read (" + Locator.reason(failure) + ")", "name a readable file");
        }
        if (bytes.length > Limits.FILE_BYTES) {
            throw new Problem(file, "is larger than 1 MiB", "split it, and list the parts under include");
        }
        Charset charset = charsetOf(bytes);
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        boolean malformed = charset.newDecoder()
                .decode(ByteBuffer.wrap(bytes), decoded, true)
                .isError();
        // Files joined end to end have a byte order mark at the start of a later line too.
        String text = decoded.flip().toString().replaceAll("\r\n?", "\n").replaceAll("(?m)^\uFEFF+", "");
        if (malformed) {
            // A guess at a legacy code page could change a literal in a query.
            throw new Problem(
                    file.atLine(lineAt(text, text.length())), "this is not " + charset, "save the file as UTF-8");
        }
        return text;
    }

    static int lineAt(String text, int offset) {
        return 1 + (int) text.chars().limit(offset).filter(c -> c == '\n').count();
    }

    /** YAML 1.2, section 5.2: a byte order mark tells, or else the zero bytes of a first ASCII character. */
    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length >= 4) {
            int first = ByteBuffer.wrap(bytes).getInt();
            if (first >>> 16 == 0) {
                return Charset.forName("UTF-32BE");
            }
            if ((first & 0xFFFF) == 0) {
                return Charset.forName("UTF-32LE");
            }
        }
        if (bytes.length >= 2) {
            int first = Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
            if (first == 0xFEFF || bytes[0] == 0) {
                return StandardCharsets.UTF_16BE;
            }
            if (first == 0xFFFE || bytes[1] == 0) {
                return StandardCharsets.UTF_16LE;
            }
        }
        return StandardCharsets.UTF_8;
    }
}
