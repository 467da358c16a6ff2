package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.statement.WriteSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the body of a function, a procedure or a trigger does. No path through it is ruled out, so each of its
 * statements may run any number of times.
 *
 * @param writes those that were understood
 * @param conditional those of them that stand in a branch or a loop
 * @param rest what the other statements may write, with all the calls and names in the body
 * @param assigned the columns of a trigger's new row that it may change; null for all
 * @param maySkip whether a trigger may keep a row from being inserted or updated
 */
public record RoutineBody(
        List<RowWrite> writes,
        Set<RowWrite> conditional,
        WriteSet rest,
        List<RoutineCall> calls,
        @Nullable Set<String> assigned,
        boolean maySkip) {

    public boolean hasWrites() {
        return !writes.isEmpty() || rest.hasWrites();
    }
}
