package dev.txgate.internal.evaluate;

import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.plan.CheckDependencies;
import dev.txgate.internal.text.ColumnNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a transaction's violating rows with the committed ones. Each committed violation excuses one row that has its
 * identity and is no greater, so a second copy of it is new.
 */
final class ViolationMatcher {
    private final RowIdentity identity;

    /** The position of the {@code mustNotGrow} column, or null if the check has none. */
    private final @Nullable Integer measured;

    private final Map<List<@Nullable Object>, Namesakes> committed = new HashMap<>();

    /** The violations of one identity. */
    private static final class Namesakes {
        /** How many committed ones of each size have excused no row yet. */
        private final NavigableMap<ViolationSize, Integer> unused = new TreeMap<>(ViolationSize.BY_UNIT_AND_AMOUNT);

        private int unexcused;
        private boolean incomparable;

        /** Uses up the smallest that will do, which leaves the greater ones for the rows that need them. */
        boolean excuse(ViolationSize size) {
            ViolationSize cover = unused.ceilingKey(size);
            if (cover != null && cover.unit().equals(size.unit())) {
                unused.computeIfPresent(cover, (same, count) -> count == 1 ? null : count - 1);
                return true;
            }
            ViolationSize smaller = unused.lowerKey(size);
            incomparable |= smaller == null || !smaller.unit().equals(size.unit());
            unexcused++;
            return false;
        }

        /** Rows beyond the committed number are new, whatever their size. */
        int worse() {
            return Math.min(
                    unexcused,
                    unused.values().stream().mapToInt(Integer::intValue).sum());
        }
    }

    private ViolationMatcher(RowIdentity identity, @Nullable Integer measured) {
        this.identity = identity;
        this.measured = measured;
    }

    /** Reads the committed violations. */
    static ViolationMatcher of(CheckDependencies dependencies, ResultSet rows) throws SQLException {
        String name = dependencies.parsed().check().mustNotGrow();
        ViolationMatcher matcher;
        if (name == null) {
            matcher = new ViolationMatcher(RowIdentity.of(dependencies, rows.getMetaData()), null);
        } else {
            int column = ColumnNames.indexOf(name, ColumnMasker.names(rows.getMetaData())) + 1;
            if (column == 0) {
                throw new CommittedState.Unavailable(
                        "`mustNotGrow` names " + SafeText.oneLine(name) + ", and the rows have no such column");
            }
            matcher = new ViolationMatcher(RowIdentity.besides(column, dependencies, rows.getMetaData()), column);
        }
        while (rows.next()) {
            matcher.committed
                    .computeIfAbsent(matcher.identity.of(rows), first -> new Namesakes())
                    .unused
                    .merge(matcher.size(rows), 1, Integer::sum);
        }
        return matcher;
    }

    private ViolationSize size(ResultSet row) throws SQLException {
        return measured == null ? ViolationSize.UNMEASURED : ViolationSize.of(row, measured);
    }

    /** Returns whether a committed violation excuses the current row. Call it once for each row. */
    boolean excuse(ResultSet row) throws SQLException {
        Namesakes namesakes = committed.get(identity.of(row));
        return namesakes != null && namesakes.excuse(size(row));
    }

    /** Returns how many of the rows that were not excused are old violations that got worse. */
    long worse() {
        return committed.values().stream().mapToLong(Namesakes::worse).sum();
    }

    /** Returns whether one of those counts as worse because its two values cannot be compared. */
    boolean metIncomparable() {
        return committed.values().stream().anyMatch(namesakes -> namesakes.incomparable && namesakes.worse() > 0);
    }
}
