package dev.txgate.joins;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rewrites a CSV file, however a spreadsheet or an export saved it, as UTF-8 with plain line ends. */
final class CsvText {
    private CsvText() {}

    /** @param spaced whether a space follows each delimiter, and so is no part of the value */
    record Layout(char delimiter, boolean spaced) {}

    static Layout normalise(Path file, Path copy) throws IOException {
        Charset charset = charset(file);
        try {
            return rewrite(file, charset, copy);
        } catch (CharacterCodingException e) {
            if (!charset.equals(StandardCharsets.UTF_8)) {
                throw e;
            }
            if (isMostlyUtf8(file)) {
                throw new IOException("it is UTF-8 with broken characters; have it saved or sent again", e);
            }
            return rewrite(file, Charset.forName("windows-1252"), copy);
        }
    }

    private static boolean isMostlyUtf8(Path file) throws IOException {
        long balance = 0;
        try (Reader in =
                new BufferedReader(new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8))) {
            for (int c = in.read(); c >= 0; c = in.read()) {
                balance += c == '\uFFFD' ? -1 : c > Byte.MAX_VALUE ? 1 : 0;
            }
        }
        return balance >= 0;
    }

    private static Charset charset(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            int first = in.read();
            int second = in.read();
            if ((first == 0xFF && second == 0xFE) || second == 0) {
                return StandardCharsets.UTF_16LE;
            }
            return (first == 0xFE && second == 0xFF) || first == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
        }
    }

    private static Layout rewrite(Path file, Charset charset, Path copy) throws IOException {
        try (BufferedReader in = Files.newBufferedReader(file, charset);
                Writer out = Files.newBufferedWriter(copy)) {
            String header = "";
            String declared = "";
            while (header.matches("[\\s,;|]*")) {
                String line = in.readLine();
                if (line == null) {
                    throw new IOException("the file is empty; it needs at least a line of column names");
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
            return new Layout(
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
