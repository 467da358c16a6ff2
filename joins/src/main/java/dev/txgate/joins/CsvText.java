package dev.txgate.joins;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.mozilla.universalchardet.UniversalDetector;

/** Rewrites a CSV file, however a spreadsheet or an export saved it, as UTF-8 with plain line ends. */
final class CsvText {
    private static final String UNKNOWN_ENCODING =
            "it has broken characters, or its encoding cannot be told; have it saved as UTF-8, or sent again";

    private CsvText() {}

    /** @param spaced whether a space follows each delimiter, and so is no part of the value */
    record CsvLayout(char delimiter, boolean spaced) {}

    static CsvLayout normalise(Path file, Path copy) throws IOException {
        String detected = Objects.requireNonNullElse(UniversalDetector.detectCharset(file), "UTF-8");
        try {
            // Windows-1252 is the only legacy code page that is supported, and short files are often taken for another.
            return rewrite(file, Charset.forName(detected.startsWith("UTF-") ? detected : "windows-1252"), copy);
        } catch (CharacterCodingException e) {
            throw new IOException(UNKNOWN_ENCODING, e);
        }
    }

    private static CsvLayout rewrite(Path file, Charset charset, Path copy) throws IOException {
        try (BufferedReader in = Files.newBufferedReader(file, charset);
                Writer out = Files.newBufferedWriter(copy)) {
            String header = "";
            String declared = "";
            while (header.matches("[\\s,;|]*")) {
                String line = in.readLine();
                if (line == null) {
                    throw new IOException("the file is empty; it needs at least a line of column names");
                }
                if (line.indexOf(0) >= 0) {
                    throw new IOException(UNKNOWN_ENCODING);
                }
                header = line.replace("\uFEFF", "");
                if (header.matches("\"?sep=.\"?")) {
                    declared = header.replace("\"", "").substring("sep=".length());
                    header = "";
                }
            }
            char delimiter = declared.isEmpty() ? delimiter(header) : declared.charAt(0);
            String[] names = unquoted(header).split(Pattern.quote(String.valueOf(delimiter)), -1);
            if (names.length > 1 && Stream.of(names).skip(1).allMatch(String::isBlank)) {
                throw new IOException("its first line is a title; remove what stands above the column names");
            }
            boolean quoted = false;
            for (String line = header; line != null; line = in.readLine()) {
                if (quoted || !line.chars().allMatch(c -> c == delimiter || Character.isWhitespace(c))) {
                    out.write(line);
                    out.write('\n');
                }
                quoted ^= count(line, '"') % 2 == 1;
            }
            return new CsvLayout(
                    delimiter, names.length > 1 && Stream.of(names).skip(1).allMatch(name -> name.startsWith(" ")));
        }
    }

    private static String unquoted(String header) {
        return header.replaceAll("\"[^\"]*\"", "_");
    }

    private static char delimiter(String header) {
        String bare = unquoted(header);
        return Stream.of(',', ';', '\t', '|')
                .max(Comparator.comparingInt(c -> count(bare, c)))
                .orElseThrow();
    }

    private static int count(String text, char wanted) {
        int count = 0;
        for (int i = text.indexOf(wanted); i >= 0; i = text.indexOf(wanted, i + 1)) {
            count++;
        }
        return count;
    }
}
