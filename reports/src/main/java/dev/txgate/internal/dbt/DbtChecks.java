package dev.txgate.internal.dbt;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.api.Metric;
import dev.txgate.api.Mode;
import dev.txgate.api.Requirement;
import dev.txgate.internal.config.yaml.ConfigError;
import dev.txgate.internal.config.yaml.YamlValue;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.report.JsonReport;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a dbt project's generic tests as checks, and lists what has no equal or does not fit the database. */
public final class DbtChecks {
    private static final String HEAD = """
        # Checks from the tests of a dbt project, written by `txgate init --dbt`.
        # `observe` reports a commit that breaks a check, and `enforce` refuses it. `txgate run` fails in both.
        mode: observe

        checks:
        """;

    private static final List<String> COUNTING_SETTINGS = List.of("error_if", "warn_if", "fail_calc", "limit");

    private final DbtProject project;
    private final Connection connection;
    private final Set<String> names = new HashSet<>();

    /**
     * What became of the tests.
     *
     * @param leftOut each with its place and the reason
     */
    public record Conversion(int checks, List<String> leftOut) {}

    /** A metric, and its keys in YAML. */
    private record Measure(Metric metric, String yaml) {}

    private DbtChecks(DbtProject project, Connection connection) {
        this.project = project;
        this.connection = connection;
    }

    /**
     * Writes a configuration.
     *
     * @param connection an unguarded one, in auto-commit mode, on which each check is validated
     */
    public static Conversion write(Path folder, Connection connection, Writer out) throws SQLException, IOException {
        DbtProject project;
        try {
            project = new DbtProject(folder);
        } catch (ConfigError unreadable) {
            throw new GateException(
                    "Cannot read the dbt project: " + unreadable.describe(), GateException.BAD_CONFIGURATION);
        }
        return new DbtChecks(project, connection).write(out);
    }

    private Conversion write(Writer out) throws SQLException, IOException {
        List<String> leftOut = new ArrayList<>(project.unread);
        int checks = 0;
        out.write(HEAD);
        for (DbtTest test : project.tests) {
            try {
                out.write(check(test));
                checks++;
            } catch (IllegalArgumentException | ConfigError | GateException unfit) {
                leftOut.add(test.place() + ": " + test.kind() + " on " + test.table() + ": " + unfit.getMessage());
            }
        }
        leftOut.replaceAll(SafeText::oneLine);
        for (String what : leftOut) {
            out.write("  # Left out: " + what + "\n");
        }
        return new Conversion(checks, leftOut);
    }

    private String check(DbtTest test) throws SQLException {
        require(!"false".equalsIgnoreCase(test.text("enabled")), "it is not enabled");
        require(test.whyElsewhere() == null, String.valueOf(test.whyElsewhere()));
        COUNTING_SETTINGS.forEach(
                key -> require(test.text(key) == null, "it has " + key + "; write it by hand, with a threshold"));
        String column = Objects.toString(plain(test, "column_name"), "");
        Measure measure = measure(test, column);
        require(!column.isEmpty(), "it names no column");
        String filter = plain(test, "where");
        boolean warns = "warn".equalsIgnoreCase(plain(test, "severity"));
        String name = unusedName(
                Objects.requireNonNullElse(plain(test, "name"), test.kind() + "_" + test.table() + "_" + column));
        Check.Builder check = Check.builder(name, measure.metric);
        Optional.ofNullable(filter).ifPresent(check::filter);
        List<String> problems = TxGate.builder()
                .mode(Mode.OBSERVE)
                .check(check.build())
                .build()
                .wrap(connection)
                .validate();
        require(problems.isEmpty(), String.join("; ", problems));
        return "  - name: " + quoted(name) + "\n    table: " + quoted(test.table()) + "\n    column: " + quoted(column)
                + "\n    " + measure.yaml + "\n" + (filter == null ? "" : "    filter: " + quoted(filter) + "\n")
                + (warns ? "    severity: warning\n" : "");
    }

    private Measure measure(DbtTest test, String column) {
        String table = test.table();
        return switch (test.kind()) {
            case "not_null" -> new Measure(new Metric.MissingValues(table, column, List.of()), "metric: nullValues");
            case "unique" -> new Measure(new Metric.DuplicateValues(table, List.of(column)), "metric: duplicateValues");
            case "accepted_values" -> {
                List<String> values = Stream.ofNullable(test.settings().get("values"))
                        .flatMap(list -> list.items().stream())
                        .filter(value -> !value.isNull())
                        .map(YamlValue::literal)
                        .toList();
                require(
                        !values.isEmpty() && values.stream().noneMatch(DbtChecks::hasJinja),
                        "its values are no plain list");
                // Without quotes, a value is SQL.
                require(
                        !"false".equalsIgnoreCase(test.text("quote"))
                                || values.stream().allMatch(value -> value.matches("(?i)-?[\\d.]+|true|false")),
                        "its values are SQL");
                yield new Measure(
                        new Metric.InvalidValues(
                                table, column, List.of(new Requirement(Requirement.Kind.VALID_VALUES, values))),
                        "metric: invalidValues\n    arguments: {validValues: "
                                + values.stream().map(DbtChecks::quoted).toList() + "}");
            }
            case "relationships" -> {
                String parent = Objects.toString(project.table(Objects.toString(test.text("to"), "")), "");
                String field = Objects.toString(plain(test, "field"), "");
                require(
                        !parent.isEmpty() && !field.isEmpty(),
                        "it needs a field, and a plain ref() or source() of a table that txgate can tell");
                yield new Measure(
                        new Metric.Orphans(table, List.of(column), parent, List.of(field)),
                        "metric: relationships\n    arguments: {to: " + quoted(parent + "." + field) + "}");
            }
            default -> throw new IllegalArgumentException("it is none of dbt's four own tests");
        };
    }

    private String unusedName(String wanted) {
        String name = wanted;
        for (int n = 2; !names.add(name.toLowerCase(Locale.ROOT)); n++) {
            name = wanted + "_" + n;
        }
        return name;
    }

    private static @Nullable String plain(DbtTest test, String key) {
        String text = test.text(key);
        require(text == null || !hasJinja(text), "its " + key + " has Jinja, which only dbt can fill in");
        return text;
    }

    private static boolean hasJinja(String text) {
        return text.contains("{{") || text.contains("{%");
    }

    private static void require(boolean condition, String whyNot) {
        if (!condition) {
            throw new IllegalArgumentException(whyNot);
        }
    }

    /** Any JSON string is a YAML one. */
    private static String quoted(String text) {
        return JsonReport.string(text);
    }
}
