package dev.txgate.joins;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a query that compares a CSV file's text column with a date or a number. One n/a keeps a column of dates
 * text, and {@code day < '2025-01-01'} would then compare letters and pass.
 *
 * <p>The column may have reached the comparison through prefixes, aliases and subqueries, so DuckDB is left to follow
 * it. In a transaction that is rolled back, each text column gets an enum type of its own, and the query is compiled
 * but not run. That type then shows in the plan, or in the compiler's error, wherever the column is used. A cast that
 * the author wrote is taken as meant.
 */
final class TextComparisonGuard {
    private static final String MARKER = "txgate_text_";
    private static final Pattern MARKED = Pattern.compile(MARKER + "(\\d+)");
    private static final Pattern DATE_TYPE = Pattern.compile("\\b(DATE|TIMESTAMP)");
    private static final Pattern NUMBER_TYPE =
            Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL|FLOAT|DOUBLE");
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?([T ]\\d.*)?");
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d*\\.?\\d+");
    private static final Pattern WRITTEN_CAST = Pattern.compile("(?is)(try_)?cast\\s*\\(.*\\)|.*::[\\w\\s(),]+");

    /** The functions that leave a date or a number spelt as it was. */
    private static final Set<String> TRANSPARENT =
            Set.of("trim", "ltrim", "rtrim", "lower", "upper", "min", "max", "least", "greatest");

    private final DuckDBConnection connection;
    private final Collection<CsvTable> tables;

    /** The statements that defined the views, into which a plan's positions point. */
    private final List<String> statements = new ArrayList<>();

    /** Each use that has been found sound, since that may take a scan of the column. */
    private final Set<ColumnUse> sound = new HashSet<>();

    private enum Use {
        AS_DATES,
        AS_NUMBERS,
        EQUAL_TO_NUMBER,
        EQUAL_TO_QUOTED_NUMBER,
        IN_ORDER
    }

    private record ColumnUse(TextColumn column, Use use) {}

    TextComparisonGuard(DuckDBConnection connection, Collection<CsvTable> tables) {
        this.connection = connection;
        this.tables = tables;
    }

    /** Checks a view's query, given the statement that is about to define it. */
    void checkView(String query, String statement) throws SQLException {
        check(query);
        statements.add(statement);
    }

    void check(String query) throws SQLException {
        List<TextColumn> columns =
                tables.stream().flatMap(table -> table.textColumns().stream()).toList();
        if (columns.isEmpty()) {
            return;
        }
        for (ColumnUse use : new Inspection(query, columns).uses()) {
            if (!sound.contains(use)) {
                judge(use);
                sound.add(use);
            }
        }
    }

    private static void judge(ColumnUse found) throws SQLException {
        switch (found.use()) {
            case AS_DATES -> found.column().refuseAsDates();
            case AS_NUMBERS -> found.column().refuseAsNumbers();
            case EQUAL_TO_NUMBER -> found.column().refuseEqualToNumber();
            case EQUAL_TO_QUOTED_NUMBER -> found.column().refuseEqualToQuotedNumber();
            case IN_ORDER -> found.column().refuseOrder();
        }
    }

    /** Finds how one query uses the text columns. */
    private final class Inspection {
        private final String query;
        private final List<TextColumn> columns;
        private final List<ColumnUse> uses = new ArrayList<>();

        /** The columns that a UNION has mixed with other text, above which their types no longer show. */
        private final List<TextColumn> merged = new ArrayList<>();

        Inspection(String query, List<TextColumn> columns) {
            this.query = query;
            this.columns = columns;
        }

        List<ColumnUse> uses() throws SQLException {
            List<CsvColumn> marked = columns.stream().map(TextColumn::column).toList();
            try (Connection own = connection.duplicate();
                    Statement statement = own.createStatement()) {
                statement.execute("BEGIN");
                for (CsvTable table : tables) {
                    statement.execute(
                            table.view(column -> "CAST(NULL AS ENUM('" + MARKER + marked.indexOf(column) + "'))"));
                }
                PlanNode plan = PlanNode.of(statement, query);
                statement.execute("ROLLBACK");
                String error = plan.get("error_message");
                if (error.isEmpty()) {
                    inPlan(plan);
                } else if (PlanNode.of(statement, query).get("error_type").matches("binder|parser|catalog")) {
                    inError(error.lines().findFirst().orElse(""), error);
                } else {
                    // The query is sound but its plan cannot be seen, so it may do anything with any column.
                    columns.forEach(column -> uses.add(new ColumnUse(column, Use.IN_ORDER)));
                }
            }
            return uses;
        }

        /** The first line names the types that clash, and the rest lists what a function would take. */
        private void inError(String clash, String whole) {
            Matcher marker = MARKED.matcher(clash);
            if (marker.find()) {
                TextColumn column = columns.get(Integer.parseInt(marker.group(1)));
                if (DATE_TYPE.matcher(clash).find()) {
                    uses.add(new ColumnUse(column, Use.AS_DATES));
                } else if (clash.startsWith("Cannot compare")
                        && NUMBER_TYPE.matcher(clash).find()) {
                    uses.add(new ColumnUse(column, Use.AS_NUMBERS));
                } else if (NUMBER_TYPE.matcher(whole).find()) {
                    uses.add(new ColumnUse(column, Use.IN_ORDER));
                }
            }
        }

        private void inSetOperation(PlanNode operation) {
            List<List<PlanNode>> sides = operation.list("children").stream()
                    .map(side -> side.list("expressions"))
                    .toList();
            for (List<PlanNode> side : sides) {
                for (int i = 0; i < side.size(); i++) {
                    TextColumn column = columnOf(side.get(i));
                    if (column == null) {
                        continue;
                    }
                    if (isCast(side.get(i))) {
                        merged.add(column);
                    }
                    for (List<PlanNode> other : sides) {
                        if (i < other.size()) {
                            PlanNode value = other.get(i);
                            add(
                                    column,
                                    useAgainst(
                                            isCast(value) && !isWritten(value) ? value.at("children[0]") : value,
                                            false));
                        }
                    }
                }
            }
        }

        private void add(TextColumn column, @Nullable Use use) {
            if (use != null) {
                uses.add(new ColumnUse(column, use));
            }
        }

        private void inPlan(PlanNode plan) {
            for (String type : List.of("LOGICAL_UNION", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT")) {
                plan.find("type", type).forEach(this::inSetOperation);
            }
            for (PlanNode comparison : plan.find("type", "COMPARE_")) {
                compared(comparison.get("type"), comparison.list("children"));
            }
            for (PlanNode condition : plan.find("comparison", "COMPARE_")) {
                compared(condition.get("comparison"), List.of(condition.at("left"), condition.at("right")));
            }
            // A lone result is held against a threshold. A profile, which has several, only shows its extremes.
            if (plan.at("plans[0]").list("expressions").size() <= 1) {
                for (PlanNode aggregate : plan.find("expression_class", "BOUND_AGGREGATE")) {
                    TextColumn column = columnOf(aggregate);
                    if (column != null && aggregate.function().matches("min|max")) {
                        uses.add(new ColumnUse(column, Use.IN_ORDER));
                    }
                }
            }
        }

        private void compared(String operator, List<PlanNode> operands) {
            boolean ordered = operator.matches(".*(THAN|BETWEEN).*");
            for (PlanNode operand : operands) {
                TextColumn column = columnOf(operand);
                for (PlanNode other : operands) {
                    Use use = other.path().equals(operand.path()) ? null : useAgainst(other, ordered);
                    if (column != null) {
                        add(column, use);
                    } else if (isPlainText(operand) && (use == Use.AS_DATES || use == Use.IN_ORDER)) {
                        merged.forEach(candidate -> add(candidate, Use.IN_ORDER));
                    }
                }
            }
        }

        private boolean isPlainText(PlanNode node) {
            return isCast(node)
                    ? !isWritten(node) && isPlainText(node.at("children[0]"))
                    : node.get("type").equals("BOUND_REF")
                            && node.get("return_type.id").equals("VARCHAR");
        }

        private @Nullable Use useAgainst(PlanNode other, boolean ordered) {
            String type = other.get("return_type.id") + other.get("value.type.id");
            PlanNode inner = other;
            while (isCast(inner)) {
                inner = inner.at("children[0]");
            }
            String constant = inner.get("value.value");
            if (DATE_TYPE.matcher(type).find() || DATE.matcher(constant).matches()) {
                return Use.AS_DATES;
            } else if (NUMBER_TYPE.matcher(type).matches()) {
                return Use.EQUAL_TO_NUMBER;
            } else if (ordered) {
                return Use.IN_ORDER;
            }
            return NUMBER.matcher(constant).matches() ? Use.EQUAL_TO_QUOTED_NUMBER : null;
        }

        /** Returns the text column whose values an expression has, if any. */
        private @Nullable TextColumn columnOf(PlanNode node) {
            Matcher marker = MARKED.matcher(node.get("return_type.type_info.values[0]"));
            if (marker.matches()) {
                return columns.get(Integer.parseInt(marker.group(1)));
            } else if (node.get("type").equals("CASE_EXPR")) { // as NULLIF is compiled
                return columnOf(node.at("else_expr"));
            }
            boolean transparent = isCast(node)
                    ? !isWritten(node)
                    : node.get("type").equals("OPERATOR_COALESCE") || TRANSPARENT.contains(node.function());
            return transparent ? columnOf(node.at("children[0]")) : null;
        }

        private static boolean isCast(PlanNode node) {
            return node.get("type").equals("OPERATOR_CAST");
        }

        /** A plan tells a written cast from an implied one only by its position in the text, which counts bytes. */
        private boolean isWritten(PlanNode cast) {
            if (!cast.get("query_location").matches("\\d{1,9}")) {
                return false;
            }
            int start = Integer.parseInt(cast.get("query_location"));
            int length = Integer.parseInt(cast.get("query_location_length"));
            return Stream.concat(Stream.of(query), statements.stream())
                    .map(text -> text.getBytes(StandardCharsets.UTF_8))
                    .filter(bytes -> start + length <= bytes.length)
                    .map(bytes -> new String(bytes, start, length, StandardCharsets.UTF_8))
                    .anyMatch(WRITTEN_CAST.asMatchPredicate());
        }
    }
}
