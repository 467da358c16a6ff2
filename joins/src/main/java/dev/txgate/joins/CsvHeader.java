package dev.txgate.joins;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a CSV file's line of column names, below any title or notes. DuckDB's own search skips whatever has another
 * width than the lines below, so one ragged line could cost the header and the first rows in silence. Here a line is
 * skipped only if it looks like a note.
 *
 * @param index how many lines stand above it
 * @param spaced whether a space follows each delimiter, and so is no part of the value
 */
record CsvHeader(int index, char delimiter, boolean spaced) {
    /** How many of a file's first lines are searched. */
    static final int MAX_LINES = 50;

    private static final Pattern BLANK = Pattern.compile("[\\s,;|]*");
    private static final Pattern DECLARATION = Pattern.compile("\"?sep=.\"?");
    private static final Pattern NOTE = Pattern.compile("\"?(#.*|[^,;|\t]*:([\\s,;|\"].*)?)");
    private static final Pattern FIGURE = Pattern.compile("\\W*\\d[^\\p{L}]*");

    /** Returns whether a line has no values. */
    static boolean isEmpty(String line) {
        return BLANK.matcher(line).matches() || DECLARATION.matcher(line).matches();
    }

    /** Takes a file's first lines, of which at least one is not empty. */
    static CsvHeader find(List<String> lines) {
        List<Integer> filled = IntStream.range(0, lines.size())
                .filter(i -> !isEmpty(lines.get(i)))
                .boxed()
                .toList();
        List<CsvHeader> candidates = IntStream.range(0, filled.size())
                .mapToObj(n -> at(filled.get(n), lines))
                .filter(header -> header.fits(lines, filled))
                .toList();
        // A spreadsheet pads its notes to the table's width, so a line that names the last column is preferred.
        return candidates.stream()
                .filter(header -> !isPadded(header.cells(lines.get(header.index))))
                .findFirst()
                .or(() -> candidates.stream()
                        .filter(header -> !NOTE.matcher(lines.get(header.index)).matches())
                        .findFirst())
                .orElseGet(() -> at(filled.get(0), lines));
    }

    private static CsvHeader at(int index, List<String> lines) {
        String bare = unquoted(lines.get(index));
        char delimiter = lines.subList(0, index).stream()
                .filter(DECLARATION.asMatchPredicate())
                .map(line -> line.charAt(line.indexOf('=') + 1))
                .findFirst()
                .orElseGet(() -> Stream.of(',', ';', '\t', '|')
                        .max(Comparator.comparingLong(
                                c -> bare.chars().filter(each -> each == c).count()))
                        .orElseThrow());
        List<String> names = split(bare, delimiter);
        return new CsvHeader(
                index, delimiter, names.size() > 1 && names.stream().skip(1).allMatch(name -> name.startsWith(" ")));
    }

    /** Returns whether it has one name and then only delimiters. */
    boolean isTitle(List<String> lines) {
        List<String> names = cells(lines.get(index));
        return names.size() > 1 && names.stream().skip(1).allMatch(String::isBlank);
    }

    private boolean fits(List<String> lines, List<Integer> filled) {
        List<String> names = cells(lines.get(index));
        int position = filled.indexOf(index);
        List<String> firstRow = position + 1 < filled.size() ? cells(lines.get(filled.get(position + 1))) : names;
        if (names.size() < 2 || isTitle(lines) || firstRow.size() != names.size()) {
            return false;
        }
        if (position == 0) {
            return true;
        }
        // One word, and then lines of words, is as likely a single column whose values hold a delimiter.
        boolean singleColumn = position == 1
                && filled.get(0) == index - 1
                && lines.get(index - 1).matches("[\\p{L}\\d_]+")
                && firstRow.stream().noneMatch(FIGURE.asMatchPredicate());
        return !singleColumn
                && !isRow(lines.get(index))
                && filled.subList(0, position).stream().allMatch(above -> isNote(above, lines, names.size()));
    }

    /** Names may be years, as in region,2024,2025; other figures make a line a row. */
    private boolean isRow(String line) {
        List<String> cells = split(line.replace("\"", ""), delimiter);
        return FIGURE.matcher(cells.get(0)).matches()
                || cells.stream()
                        .anyMatch(cell -> FIGURE.matcher(cell).matches() && !cell.matches(" ?(19|20)\\d\\d(-\\d\\d)?"));
    }

    private boolean isNote(int above, List<String> lines, int width) {
        String line = lines.get(above);
        List<String> cells = cells(line);
        if (cells.size() == width && !isPadded(cells)) {
            return false;
        }
        long filled = cells.stream().filter(cell -> !cell.isBlank()).count();
        // Headings over groups of columns, as in Order,,Amounts,, leave at least every other cell empty.
        return filled == 1
                || (cells.size() == width && filled * 2 <= width && cells.get(1).isBlank())
                || NOTE.matcher(line).matches()
                || lines.subList(above, index).stream().anyMatch(CsvHeader::isEmpty);
    }

    private static boolean isPadded(List<String> cells) {
        return cells.get(cells.size() - 1).isBlank();
    }

    private List<String> cells(String line) {
        return split(unquoted(line), delimiter);
    }

    private static List<String> split(String line, char delimiter) {
        return List.of(line.split(Pattern.quote(String.valueOf(delimiter)), -1));
    }

    private static String unquoted(String line) {
        return line.replaceAll("\"[^\"]*\"", "_");
    }
}
