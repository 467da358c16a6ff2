package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.dml.DmlValue.Unresolved;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The parameters, variables and trigger rows of a body. A variable stands for every value that it is ever given. */
final class Variables {
    static final Set<String> ROWS = Set.of("new", "old");

    /** Stands among a row's assigned columns for all of them. */
    private static final String ALL = "*";

    /** So many uses of variables within variables are followed. */
    private static final int MAX_DEPTH = 3;

    private final SqlSyntax syntax;
    private final List<Routine.Input> parameters;
    private final Map<String, String> types = new HashMap<>();
    private final Set<String> uninitialised = new HashSet<>();
    private final Map<String, List<TokenList>> assignments = new HashMap<>();
    private final Set<String> unknown = new HashSet<>();
    private final Map<String, Set<String>> assignedColumns = Map.of("new", new HashSet<>(), "old", new HashSet<>());

    Variables(Routine routine) {
        syntax = routine.syntax();
        parameters = routine.parameters();
        for (int i = 0; i < parameters.size(); i++) {
            types.put(nameOf(i), parameters.get(i).type());
        }
    }

    private String nameOf(int position) {
        String name = parameters.get(position).name();
        return name.isEmpty() ? "$" + (position + 1) : name;
    }

    /** Returns the name under which a variable is kept. A parameter can also be called by its number. */
    private String canonical(String name) {
        int position = name.matches("\\$[1-9]\\d?") ? Integer.parseInt(name.substring(1)) - 1 : parameters.size();
        return position < parameters.size() ? nameOf(position) : name;
    }

    /** Notes {@code a, b type := value}. */
    void declare(TokenList declaration) {
        int last = 0;
        while (declaration.get(last + 1).is(",")) {
            last += 2;
        }
        TokenList rest = declaration.from(declaration.get(last + 1).is("constant") ? last + 2 : last + 1);
        int end = rest.find(
                i -> rest.get(i).is(":") || rest.get(i).is("=") || rest.get(i).is("default"));
        for (int i = 0; i <= last; i += 2) {
            TokenList name = declaration.slice(i, i + 1);
            boolean hides = types.put(
                            name.last().text(),
                            Identifier.key(rest.slice(0, end).text()))
                    != null;
            if (hides || ROWS.contains(name.last().text())) {
                boolean unused = assign(name, null);
            } else if (end == rest.size()) {
                uninitialised.add(name.last().text());
            } else {
                boolean unused = assign(name, rest.from(rest.get(end).is(":") ? end + 2 : end + 1));
            }
        }
    }

    /** Notes an assignment, with null for a value that is not known. Returns whether the name is a variable. */
    boolean assign(TokenList name, @Nullable TokenList value) {
        String first = canonical(name.get(0).text());
        if (name.size() == 1 && value != null && !ROWS.contains(first)) {
            assignments.computeIfAbsent(first, key -> new ArrayList<>()).add(value);
        } else {
            forgetAll(name); // a block's label may stand before it
        }
        return types.containsKey(first) || ROWS.contains(first);
    }

    /** Notes that every name among the tokens may be assigned. */
    void forgetAll(TokenList tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            String name = canonical(tokens.get(i).text());
            Set<String> columns = assignedColumns.get(name);
            if (columns != null) {
                columns.add(tokens.get(i + 1).is(".") ? tokens.get(i + 2).text() : ALL);
                i += tokens.get(i + 1).is(".") ? 2 : 0;
            } else {
                unknown.add(name);
            }
        }
    }

    /** Returns the columns of the new row that are assigned; null for all. */
    @Nullable
    Set<String> assignedColumns() {
        Set<String> columns = Objects.requireNonNull(assignedColumns.get("new"));
        return columns.contains(ALL) ? null : Set.copyOf(columns);
    }

    ValueReader reader() {
        return new ValueReader(syntax, Map.of(), name -> meaning(name, 0));
    }

    private @Nullable DmlValue meaning(TokenList name, int depth) {
        String first = canonical(name.get(0).text());
        Set<String> assigned = assignedColumns.get(first);
        if (assigned != null) {
            return name.size() != 3
                            || assigned.contains(ALL)
                            || assigned.contains(name.last().text())
                    ? Unresolved.EXPRESSION
                    : new DmlValue.RowValue(
                            first.equals("new") ? Image.NEW : Image.OLD,
                            name.last().text());
        }
        String type = types.get(first);
        if (type == null) {
            // It may be a loop's variable.
            return name.size() == 1 && unknown.contains(first) ? Unresolved.EXPRESSION : null;
        }
        // A variable that seems never to be assigned is more likely to be so in a way that was not seen.
        boolean unassigned = uninitialised.contains(first) && !assignments.containsKey(first);
        if (name.size() > 1 || unknown.contains(first) || unassigned || depth == MAX_DEPTH) {
            return Unresolved.EXPRESSION;
        }
        List<DmlValue> values = new ArrayList<>(uninitialised.contains(first) ? List.of(DmlValue.absent()) : List.of());
        IntStream.range(0, parameters.size())
                .filter(position -> nameOf(position).equals(first))
                .forEach(position -> values.add(new DmlValue.Argument(position)));
        ValueReader inner = new ValueReader(syntax, Map.of(), other -> meaning(other, depth + 1));
        assignments.getOrDefault(first, List.of()).forEach(value -> values.add(inner.value(value)));
        DmlValue value = new DmlValue.Cast(values.size() == 1 ? values.get(0) : new DmlValue.AnyOf(values), type);
        return depth > 0 || name.get(0).text().startsWith("$") ? value : new DmlValue.Variable(first, value);
    }
}
