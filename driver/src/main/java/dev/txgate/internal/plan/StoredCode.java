package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.dml.RoutineBody;
import dev.txgate.internal.sql.dml.RoutineParser;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what the functions, procedures and views of a catalog may write when they are named. Thread-safe. */
public final class StoredCode implements RoutineParser.KnownRoutines {
    private final PlanContext context;
    private final Catalog catalog;
    private final Map<Routine, Optional<RoutineBody>> bodies = new ConcurrentHashMap<>();

    StoredCode(PlanContext context, Catalog catalog) {
        this.context = context;
        this.catalog = catalog;
    }

    /** Returns what a routine does; null if it may do anything. */
    public @Nullable RoutineBody body(Routine routine) {
        return bodies.computeIfAbsent(routine, key -> Optional.ofNullable(RoutineParser.read(key, this)))
                .orElse(null);
    }

    @Override
    public boolean exists(String name) {
        return catalog.isRoutine(name);
    }

    @Override
    public boolean returnsArguments(String procedure) {
        return sources(procedure).stream()
                .flatMap(source -> source.parameters().stream())
                .anyMatch(Routine.Input::returned);
    }

    /** Returns the routines that a name may mean. One whose source was not read counts as unreadable. */
    public Set<Routine> sources(String name) {
        return catalog.bodies()
                .getOrDefault(name, Set.of(Routine.unreadable(context.dialect().syntax())));
    }

    public boolean isTrusted(String function) {
        return context.configuration().trust().functions().contains(function);
    }

    /** Returns whether a call of this name may write a table, or change the session. */
    public boolean mayWrite(String name) {
        return mayWrite(name, new HashSet<>());
    }

    public boolean mayWrite(Routine source) {
        return mayWrite(source, new HashSet<>());
    }

    /** Returns why the mere mention of one of these names can run code that may write; null if it cannot. */
    public @Nullable String whyNamingWrites(Set<String> words) {
        return whyNamingWrites(words, new HashSet<>());
    }

    private boolean mayWrite(String name, Set<Object> seen) {
        if (!catalog.isRoutine(name) || isTrusted(name) || !seen.add(name)) {
            return false;
        }
        return sources(name).stream().anyMatch(source -> mayWrite(source, seen));
    }

    private boolean mayWrite(Routine source, Set<Object> seen) {
        RoutineBody body = body(source);
        return body == null
                || body.hasWrites()
                || body.rest().calls().stream().anyMatch(call -> isHidden(call) || mayWrite(call, seen))
                || whyNamingWrites(body.rest().words(), seen) != null;
    }

    /** A body runs with its definer's grants, and so can call what the user cannot see. */
    public boolean isHidden(String call) {
        return !catalog.knowsCall(call) && !isTrusted(call);
    }

    private @Nullable String whyNamingWrites(Set<String> given, Set<Object> seen) {
        Set<String> words = new TreeSet<>(given);
        if (given.contains(WriteSet.ANY_NAME)) {
            words.addAll(catalog.rowFunctions());
            catalog.views().keySet().forEach(view -> words.add(view.key()));
        }
        for (String word : words) {
            if (catalog.rowFunctions().contains(word)
                    && !isTrusted(word)
                    && (!catalog.isRoutine(word) || mayWrite(word, seen))) {
                return word
                        + " runs code that may write any table; if it writes nothing that a check reads, list it under trust.functions";
            }
            for (Catalog.Entry entry : catalog.entriesNamed(word)) {
                String why = whyReadingWrites(entry.id(), seen);
                if (why != null) {
                    return why;
                }
            }
        }
        return null;
    }

    private @Nullable String whyReadingWrites(TableId id, Set<Object> seen) {
        Catalog.View view = catalog.views().get(id);
        if (!seen.add(id)) {
            return null;
        }
        if (view == null) {
            return catalog.triggers().getOrDefault(id, List.of()).stream()
                    .filter(trigger -> trigger.timing() == Catalog.Timing.POLICY && mayWrite(trigger.function(), seen))
                    .map(policy -> calling(policy.function()))
                    .findFirst()
                    .orElse(null);
        }
        if (view.hidden() && !context.configuration().trust().functions().isAll()) {
            return "the view " + id + " may call any function, since its definition is hidden; "
                    + context.remedy(id, true) + "set trust.functions to \"*\"";
        }
        return Stream.concat(
                        view.calls().stream()
                                .filter(call -> mayWrite(call, seen))
                                .map(StoredCode::calling),
                        view.reads().stream().map(read -> whyReadingWrites(read, seen)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public static String calling(String routine) {
        return "the routine " + routine
                + " may write any table; if it writes nothing that a check reads, list it under trust.functions";
    }
}
