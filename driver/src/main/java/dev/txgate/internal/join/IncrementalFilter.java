package dev.txgate.internal.join;

import static dev.txgate.internal.query.JoinEngineSql.quote;

import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The field that tells an incremental join's new rows. Where its order is in doubt, every row counts as new. */
record IncrementalFilter(Field field) {
    private static final Set<Kind> NUMBERS = Set.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT);
    private static final Set<Kind> TIMES = Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT);

    private boolean isOrdered() {
        return NUMBERS.contains(field.kind()) || TIMES.contains(field.kind());
    }

    /** Returns the clause that keeps the new rows. A row without a value is never known to be old. */
    String filter(@Nullable String mark) {
        if (mark == null || !isOrdered()) {
            return "";
        }
        String name = quote(field.name());
        boolean exact = NUMBERS.contains(field.kind()) && mark.matches("-?\\d+(\\.\\d+)?");
        String text = "('" + mark.replace("'", "''").replace("\\", "' || chr(92) || '") + "')";
        return " WHERE " + name + " IS NULL OR " + name + " > " + (exact ? mark : text);
    }

    /** Returns the query for the next mark. Infinity, or a mistyped year, would hide all later rows and is passed over. */
    String newest(String view) throws ExternalCheckException {
        if (!isOrdered()) {
            throw new ExternalCheckException(
                    "its field " + field.name() + " is no number, date or timestamp; cast it to one in the join");
        }
        String name = quote(field.name());
        String limit = TIMES.contains(field.kind())
                ? " WHERE " + name + " < DATE '" + LocalDate.now(ZoneOffset.UTC).plusDays(2) + "'"
                : field.kind() == Kind.FLOAT ? " WHERE " + name + " < 1E308" : "";
        return "SELECT CAST(MAX(" + name + ") AS STRING) FROM " + quote(view) + limit;
    }
}
