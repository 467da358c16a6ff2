package dev.txgate.joins;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.mozilla.universalchardet.UniversalDetector;

/** Rewrites a CSV file, however a spreadsheet or an export saved it, as UTF-8 with plain line ends and no notes. */
final class CsvText {
    private static final String UNKNOWN_ENCODING = "it has broken characters, or its encoding cannot be told;"
            + " set the datastore's encoding, or have it saved as UTF-8, or sent again";

    private final CsvHeader header;

    /** The lines of the original on which the header and each row begin. */
    private final BitSet starts = new BitSet();

    private CsvText(CsvHeader header) {
        this.header = header;
    }

    static CsvText normalise(Path file, @Nullable Charset encoding, Path copy) throws IOException {
        try (BufferedReader in = Files.newBufferedReader(file, encoding == null ? detected(file) : encoding);
                Writer out = Files.newBufferedWriter(copy)) {
            List<String> first = firstLines(in);
            CsvText text = new CsvText(CsvHeader.find(first));
            if (text.header.isTitle(first)) {
                throw new IOException("its first line is a title, and no line of column names was found below it;"
                        + " remove what stands above the column names");
            }
            text.write(
                    Stream.concat(first.stream().skip(text.header.index()), in.lines())
                            .iterator(),
                    out);
            return text;
        } catch (CharacterCodingException e) {
            throw undecodable(encoding, e);
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CharacterCodingException
                    ? undecodable(encoding, e)
                    : new IOException(e.getMessage(), e);
        }
    }

    private static IOException undecodable(@Nullable Charset encoding, Exception cause) {
        return new IOException(
                encoding == null
                        ? UNKNOWN_ENCODING
                        : "it is not in " + encoding + "; mend the datastore's encoding, or have the file sent again",
                cause);
    }

    /** Short files in Windows-1252 are often taken for another code page, so any other has to be declared. */
    private static Charset detected(Path file) throws IOException {
        String detected = Objects.requireNonNullElse(UniversalDetector.detectCharset(file), "UTF-8");
        return Charset.forName(detected.startsWith("UTF-") ? detected : "windows-1252");
    }

    private static List<String> firstLines(BufferedReader in) throws IOException {
        List<String> lines = new ArrayList<>();
        int filled = 0;
        for (String line; filled < CsvHeader.MAX_LINES && (line = in.readLine()) != null; ) {
            if (filled == 0) {
                if (line.indexOf(0) >= 0) {
                    throw new IOException(UNKNOWN_ENCODING);
                }
                line = line.replace("\uFEFF", "");
            }
            lines.add(line);
            filled += CsvHeader.isEmpty(line) ? 0 : 1;
        }
        if (filled == 0) {
            throw new IOException("the file is empty; it needs at least a line of column names");
        }
        return lines;
    }

    private void write(Iterator<String> lines, Writer out) throws IOException {
        boolean quoted = false;
        for (int number = header.index() + 1; lines.hasNext(); number++) {
            String line = lines.next();
            if (quoted || !line.chars().allMatch(c -> c == header.delimiter() || Character.isWhitespace(c))) {
                starts.set(number, !quoted);
                out.write(line);
                out.write('\n');
            }
            quoted = endsQuoted(line, quoted);
        }
    }

    /** A quote opens only at the start of a value, so the one in 5" disk does not. */
    private boolean endsQuoted(String line, boolean startsQuoted) {
        boolean quoted = startsQuoted;
        int closed = -2;
        for (int i = line.indexOf('"'); i >= 0; i = line.indexOf('"', i + 1)) {
            if (quoted) {
                quoted = false;
                closed = i;
            } else {
                int start = i > 0 && line.charAt(i - 1) == ' ' ? i - 1 : i;
                quoted = closed == i - 1 || start == 0 || line.charAt(start - 1) == header.delimiter();
            }
        }
        return quoted;
    }

    CsvHeader header() {
        return header;
    }

    /** Returns the line of the original on which a row begins; the header is row 0. */
    int line(long row) {
        return starts.stream().skip(row).findFirst().orElse(starts.length() - 1);
    }
}
