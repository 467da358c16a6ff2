package dev.txgate.report;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.api.RunOptions;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.registry.Dialects;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.report.JsonReport;
import dev.txgate.internal.report.Words;
import dev.txgate.report.SchemaTable.Field;
import dev.txgate.report.SchemaTable.Target;
import java.io.IOException;
import java.io.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Guesses checks from names, types and keys, runs them, and writes those that hold. No stored value is written. */
public final class Starter {
    private static final Pattern KEY = Pattern.compile("(?:(.+)_)?(?:id|key)");
    private static final Pattern IDENTIFYING = Pattern.compile("id|email|sku|code|slug|uuid|username|isbn|.*_number");
    private static final Pattern PERSONAL =
            Pattern.compile("\\w*(email|phone|password|secret|token|ssn|iban|salary|birth)\\w*");
    private static final String HEAD = """
            # A starter file from `txgate init`. Each check held on the data of that day, which does not make it a rule:
            # keep those that are, and delete the rest.

            # `observe` reports a commit that breaks a check, and `enforce` refuses it. `txgate run` fails in both.
            mode: observe

            # Store every result in the table txgate_result:
            # audit:
            #   table: txgate_result

            """;

    private final Connection connection;
    private final List<SchemaTable> schema;
    private final Dialect dialect;
    private final Set<String> names = new HashSet<>();

    private Starter(Connection connection, List<SchemaTable> schema) throws SQLException {
        this.connection = connection;
        this.schema = schema;
        dialect = Dialects.of(connection);
    }

    /**
     * Writes a configuration, and returns how many checks it has.
     *
     * @param connection an unguarded one, in auto-commit mode
     * @param tables names in the current schema; with none, all its tables
     * @throws IllegalArgumentException if the schema has no such table
     */
    public static int write(Connection connection, List<String> tables, RunOptions.Progress progress, Writer out)
            throws SQLException, IOException {
        List<SchemaTable> schema = SchemaTable.readAll(connection);
        for (String name : tables) {
            if (schema.stream().noneMatch(table -> table.name().equalsIgnoreCase(name))) {
                throw new IllegalArgumentException("the current schema has no table '" + name + "'");
            }
        }
        List<SchemaTable> chosen = schema.stream()
                .filter(table -> tables.isEmpty() || tables.stream().anyMatch(table.name()::equalsIgnoreCase))
                .toList();
        return new Starter(connection, schema).writeChecks(chosen, progress, out);
    }

    private int writeChecks(List<SchemaTable> tables, RunOptions.Progress progress, Writer out)
            throws SQLException, IOException {
        out.write(HEAD);
        String masks = tables.stream()
                .flatMap(table -> table.fields().stream())
                .map(field -> lower(field.name()))
                .filter(PERSONAL.asMatchPredicate())
                .distinct()
                .collect(Collectors.joining(", "));
        if (!masks.isEmpty()) {
            out.write("# These look personal, so their values are never shown.\nmask: [" + masks + "]\n\n");
        }
        out.write("checks:");
        int count = 0;
        for (SchemaTable table : tables) {
            out.write("\n  # " + SafeText.oneLine(table.name()) + "\n");
            for (CheckResult result : tried(table, progress, out)) {
                Check check = result.check();
                if (result.status() == Status.PASS) {
                    count++;
                    out.write("  - name: " + scalar(check.name()) + "\n    description: "
                            + scalar(String.valueOf(check.description())) + "\n    dimension: " + check.dimension()
                            + "\n    query: " + scalar(check.query()) + "\n");
                } else {
                    String why = result.status() == Status.ERROR
                            ? "it could not run"
                            : "it fails today (" + Words.failedRows(result) + ")";
                    out.write("  # Left out, since " + why + ": "
                            + SafeText.oneLine(String.valueOf(check.description())) + "\n");
                }
            }
        }
        return count;
    }

    private List<CheckResult> tried(SchemaTable table, RunOptions.Progress progress, Writer out)
            throws SQLException, IOException {
        try (Statement statement = connection.createStatement()) {
            statement.setMaxRows(1);
            if (!statement
                    .executeQuery("SELECT 1 FROM " + dialect.writer().quote(table.name()))
                    .next()) {
                out.write("  # It is empty, so nothing can be learnt from it.\n");
                return List.of();
            }
        } catch (SQLException e) {
            if (!dialect.errors().classify(e).isAboutSql()) {
                throw e;
            }
            out.write("  # This user cannot read it.\n");
            return List.of();
        }
        List<Check> guesses = table.fields().stream()
                .flatMap(field -> guesses(table, field).stream())
                .filter(Starter::loads)
                .toList();
        if (guesses.isEmpty()) {
            out.write("  # Nothing suggests itself beyond its constraints.\n");
            return List.of();
        }
        TxGate.Builder gate = TxGate.builder().mode(Mode.OBSERVE);
        guesses.forEach(gate::check);
        return gate.build()
                .wrap(connection)
                .run(RunOptions.ALL.withProgress(progress))
                .results();
    }

    /** An unusual name can be more than the parser reads. */
    private static boolean loads(Check check) {
        try {
            return !TxGate.builder().check(check).build().checks().isEmpty();
        } catch (GateException unreadable) {
            return false;
        }
    }

    private List<Check> guesses(SchemaTable table, Field field) {
        List<Check> guesses = new ArrayList<>();
        String from = dialect.writer().quote(table.name());
        String column = dialect.writer().quote(field.name());
        String all = "SELECT t.* FROM " + from + " t WHERE t." + column;
        String subject = table.name() + "." + field.name();
        boolean inPrimaryKey = table.primaryKey().contains(field.name());
        if (field.nullable() && !inPrimaryKey) {
            guesses.add(check(subject, "present", "completeness", "is never NULL", all + " IS NULL"));
        }
        Target parent = parent(table, field);
        if (parent != null) {
            guesses.add(check(
                    subject,
                    "exists",
                    "consistency",
                    "refers to a row of " + parent.table(),
                    all + " IS NOT NULL AND NOT EXISTS (SELECT 1 FROM "
                            + dialect.writer().quote(parent.table()) + " p WHERE p."
                            + dialect.writer().quote(parent.column()) + " = t." + column + ")"));
        } else if (field.numeric()
                && !inPrimaryKey
                && !KEY.matcher(lower(field.name())).matches()) {
            guesses.add(check(subject, "not_negative", "accuracy", "is never negative", all + " < 0"));
        }
        if (parent == null
                && !table.unique().contains(field.name())
                && IDENTIFYING.matcher(lower(field.name())).matches()) {
            guesses.add(check(
                    subject,
                    "unique",
                    "uniqueness",
                    "has no value twice",
                    "SELECT " + column + ", COUNT(*) AS copies FROM " + from + " WHERE " + column
                            + " IS NOT NULL GROUP BY " + column + " HAVING COUNT(*) > 1"));
        }
        return guesses;
    }

    /** Takes a declared foreign key, which not every database enforces, or else one that the names suggest. */
    private @Nullable Target parent(SchemaTable table, Field field) {
        Matcher key = KEY.matcher(lower(field.name()));
        if (table.references().containsKey(field.name()) || !key.matches() || key.group(1) == null) {
            return table.references().get(field.name());
        }
        String stem = key.group(1);
        List<String> likely = List.of(stem, stem + "s", stem + "es", stem.replaceFirst("y$", "ies"), "dim_" + stem);
        return schema.stream()
                .filter(other ->
                        !other.equals(table) && other.primaryKey().size() == 1 && likely.contains(lower(other.name())))
                .map(other -> new Target(other.name(), other.primaryKey().get(0)))
                .findFirst()
                .orElse(null);
    }

    private Check check(String subject, String rule, String dimension, String claim, String query) {
        String stem = lower(subject).replaceAll("[^\\p{L}\\p{N}]+", "_") + "_" + rule;
        String name = stem;
        for (int n = 2; !names.add(name); n++) {
            name = stem + "_" + n;
        }
        return Check.builder(name, query)
                .description(subject + " " + claim + ".")
                .dimension(dimension)
                .build();
    }

    /** Leaves text plain where YAML reads it so; any JSON string is a YAML one. */
    private static String scalar(String text) {
        return text.matches("\\w[\\w .,*()<>=\"`]*") ? text : JsonReport.string(text);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
