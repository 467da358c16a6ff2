package dev.txgate.internal.report;

import dev.txgate.api.Audit;
import dev.txgate.api.AuditRecord;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.Rows;
import dev.txgate.api.RunResult;
import dev.txgate.internal.message.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Results for a terminal. */
public final class TextReport {
    private static final String NOTHING_STORED = "No such results are stored.\n";

    private TextReport() {}

    public static String of(RunResult run, boolean publishing) {
        StringBuilder text = new StringBuilder(table(
                List.of("ID", "SEVERITY", "FAILED ROWS", "RESULT", "NAME"),
                run.results().stream()
                        .map(result -> List.of(
                                Words.orDash(result.check().id()),
                                Words.of(result.check().severity()),
                                Words.failedRows(result),
                                result.status().name(),
                                result.check().name()))));
        run.results().stream()
                .filter(Words::needsAttention)
                .forEach(result ->
                        text.append('\n').append(Words.details(result)).append('\n'));
        run.results().stream()
                .filter(result -> result.status() == Status.SKIPPED && result.note() != null)
                .forEach(result -> text.append('\n')
                        .append(SafeText.oneLine(result.check() + " was skipped: " + result.note()))
                        .append('\n'));
        remarks(run).forEach(remark -> text.append('\n').append(remark).append('\n'));
        return text + "\n" + Words.verdict(run) + ": batch " + run.batchId() + ", " + Words.tally(run.results()) + "."
                + Words.publication(run, publishing) + "\n";
    }

    /** Returns what went wrong, or needs saying, beyond the checks' results. */
    public static List<String> remarks(RunResult run) {
        List<String> remarks = new ArrayList<>(run.notes());
        if (run.auditFailure() != null) {
            remarks.add("The results were not stored. " + run.auditFailure());
        } else if (run.publishFailure() != null) {
            remarks.add(String.valueOf(run.publishFailure().getMessage()));
        }
        return remarks;
    }

    public static String batches(List<Audit.Batch> batches) {
        List<String> header = new ArrayList<>(List.of("BATCH", "LAST CHECKED"));
        Stream.of(Status.values()).map(Status::name).forEach(header::add);
        return batches.isEmpty()
                ? NOTHING_STORED
                : table(
                        header,
                        batches.stream()
                                .map(batch -> Stream.concat(
                                                Stream.of(Words.orDash(batch.id()), Words.time(batch.lastCheckedAt())),
                                                Stream.of(Status.values())
                                                        .map(batch.counts()::get)
                                                        .map(Words::orDash))
                                        .toList()));
    }

    public static String history(List<AuditRecord> records) {
        return records.isEmpty()
                ? NOTHING_STORED
                : table(
                        List.of(
                                "CHECKED",
                                "BATCH",
                                "OUTCOME",
                                "ID",
                                "SEVERITY",
                                "VALUE",
                                "FAILED ROWS",
                                "RESULT",
                                "NAME"),
                        records.stream()
                                .map(record -> List.of(
                                        Words.time(record.checkedAt()),
                                        Words.orDash(record.batchId()),
                                        Words.outcome(record),
                                        Words.orDash(record.checkId()),
                                        Words.of(record.severity()),
                                        Words.orDash(record.value()),
                                        Words.orDash(record.failedRows()),
                                        record.status().name(),
                                        record.checkName())));
    }

    public static String fields(String join, List<Field> fields) {
        return "The join " + join + " gives:\n"
                + table(List.of("FIELD", "TYPE"), fields.stream().map(field -> List.of(field.name(), field.type())));
    }

    public static String profile(Rows profile) {
        return table(
                profile.columns().stream()
                        .map(name -> name.toUpperCase(Locale.ROOT))
                        .toList(),
                profile.values().stream()
                        .map(row -> row.stream()
                                .map(Words::orDash)
                                .map(cell -> SafeText.shortened(cell, 40))
                                .toList()));
    }

    private static String table(List<String> header, Stream<List<String>> rows) {
        List<List<String>> lines = Stream.concat(Stream.of(header), rows)
                .map(row -> row.stream().map(SafeText::oneLine).toList())
                .toList();
        String format = IntStream.range(0, header.size())
                .map(i -> lines.stream()
                        .mapToInt(line -> line.get(i).length())
                        .max()
                        .orElse(1))
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return lines.stream()
                .map(line -> format.formatted(line.toArray()).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
