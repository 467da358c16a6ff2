package dev.txgate.internal.evaluate;

import dev.txgate.internal.connection.BoundQuery;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The violating rows that a check's role finds, kept only as digests, to tell which rows the application may be shown.
 *
 * <p>Neither side's rows will do alone. The role's can hold hidden values, also from a joined table. The application's can
 * be false: to it, a task whose project is hidden looks like an orphan. So the row query runs as both, and a row is shown
 * only if both get it, equal in every column. Each value that is shown has so been read with the application's own rights.
 */
public final class RoleViolations {
    private final Map<UUID, Integer> unmatched = new HashMap<>();
    private final MessageDigest sha256;
    private final int limit;
    private int found;
    private int offered;
    private int matched;

    private RoleViolations(int limit) {
        this.limit = limit;
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs the row query as the role, which has been left again when this returns. */
    public static RoleViolations read(EvaluationContext context, String role, BoundQuery query, int limit)
            throws SQLException {
        return context.dialect()
                .protocol()
                .readAs(context.runner(), role, query, limit, context.newDeadline(), rows -> {
                    RoleViolations violations = new RoleViolations(limit);
                    for (; rows.next(); violations.found++) {
                        violations.unmatched.merge(violations.digest(rows), 1, Integer::sum);
                    }
                    return violations;
                });
    }

    /** Takes a row that the application got, and returns whether it is a violation. Each of the role's rows confirms one. */
    public boolean confirms(ResultSet row) throws SQLException {
        offered++;
        UUID digest = digest(row);
        int left = unmatched.getOrDefault(digest, 0);
        if (left > 0) {
            unmatched.put(digest, left - 1);
            matched++;
        }
        return left > 0;
    }

    /** Says what is left out, once all of the application's rows have been offered; null if nothing is. */
    public @Nullable String note() {
        if (found >= limit || (offered >= limit && matched < found)) {
            return "Rows that this user may not see are hidden, and only the first " + limit + " were looked at.";
        }
        int hidden = found - matched;
        return hidden == 0
                ? null
                : (hidden == 1 ? "1 row is hidden" : hidden + " rows are hidden")
                        + ", since this user may not see all that " + (hidden == 1 ? "it comes" : "they come")
                        + " from.";
    }

    private UUID digest(ResultSet row) throws SQLException {
        for (int i = 1, count = row.getMetaData().getColumnCount(); i <= count; i++) {
            String value = row.getString(i);
            sha256.update((value == null ? "-" : value.length() + ":" + value).getBytes(StandardCharsets.UTF_8));
        }
        ByteBuffer bytes = ByteBuffer.wrap(sha256.digest());
        return new UUID(bytes.getLong(), bytes.getLong());
    }
}
