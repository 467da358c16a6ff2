package dev.txgate.internal.jdbc;

import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.sql.lexer.Identifier;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The values that are bound to a write or a locking read, as far as they could be keys. Any other value is remembered as unknown. */
final class Bindings {
    private static final Object[] NONE = {};
    private static final int MAX_LENGTH = 1024;
    private static final int MAX_BATCH_VALUES = 1_000_000;
    private static final Set<Class<?>> IMMUTABLE = Set.of(
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            BigDecimal.class,
            Double.class,
            Boolean.class,
            UUID.class,
            LocalDate.class,
            LocalDateTime.class,
            OffsetDateTime.class);

    private static final Set<String> PLAIN_ELEMENTS =
            Set.of("int4", "int8", "integer", "bigint", "text", "varchar", "character varying");

    private final int maxRows;
    private @Nullable Object[] values = NONE;
    private @Nullable List<@Nullable Object[]> batch = new ArrayList<>();
    private boolean runsBatch;

    /** Keeps the values of a batch of up to this many rows. */
    Bindings(int maxRows) {
        this.maxRows = maxRows;
    }

    /** Returns bindings that keep nothing. */
    static Bindings unknown() {
        return new Bindings(0);
    }

    /** Spares a read the boxing of its most common parameters. */
    void set(int index, long value) {
        if (maxRows > 0) {
            put(index, value);
        }
    }

    void set(int index, @Nullable Object value) {
        if (maxRows > 0) {
            put(index, value == null ? Null.NULL : copy(value));
        }
    }

    /** Keeps the value only if the type asks for no conversion. */
    void set(int index, @Nullable Object value, int type) {
        boolean natural = switch (type) {
            case Types.BIGINT -> value instanceof Long || value instanceof Integer;
            case Types.INTEGER -> value instanceof Integer;
            case Types.VARCHAR, Types.NVARCHAR -> value instanceof String;
            case Types.DATE -> value instanceof LocalDate;
            case Types.OTHER -> value instanceof UUID;
            default -> false;
        };
        if (natural || value == null) {
            set(index, value);
        } else {
            forget(index);
        }
    }

    void forget(int index) {
        if (index > 0 && index < values.length) {
            values[index] = null;
        }
    }

    @SuppressWarnings("JavaUtilDate") // JDBC binds these types
    private static @Nullable Object copy(Object value) {
        if (value instanceof String text) {
            return text.length() <= MAX_LENGTH ? text : null;
        }
        if (value instanceof byte[] bytes) {
            return bytes.length <= MAX_LENGTH ? ByteBuffer.wrap(bytes.clone()) : null;
        }
        if (value instanceof Date || value instanceof Timestamp) {
            return ((java.util.Date) value).clone();
        }
        if (value instanceof Array array) {
            return elements(array);
        }
        if (value instanceof long[] numbers) {
            return numbers.clone();
        }
        if (value instanceof int[] numbers) {
            return numbers.clone();
        }
        return value instanceof Long[] || value instanceof Integer[] || value instanceof String[]
                ? ((Object[]) value).clone()
                : IMMUTABLE.contains(value.getClass()) ? value : null;
    }

    /** An array may be freed before the statement runs. */
    private static @Nullable Object elements(Array array) {
        try {
            return PLAIN_ELEMENTS.contains(Identifier.key(array.getBaseTypeName())) ? array.getArray() : null;
        } catch (SQLException e) {
            return null;
        }
    }

    private void put(int index, @Nullable Object value) {
        if (index >= values.length) {
            values = Arrays.copyOf(values, Math.max(index + 1, values.length * 2));
        }
        if (index > 0) {
            values[index] = value;
        }
    }

    void clear() {
        Arrays.fill(values, null);
    }

    void addBatch() {
        if (batch != null && batch.size() < maxRows && (long) batch.size() * values.length < MAX_BATCH_VALUES) {
            batch.add(values.clone());
        } else {
            batch = null;
        }
    }

    boolean isBatch() {
        return runsBatch;
    }

    void startBatch() {
        runsBatch = true;
    }

    /** Drivers differ on what the parameters hold after a batch, so nothing is assumed. */
    void clearBatch() {
        batch = new ArrayList<>();
        runsBatch = false;
        clear();
    }

    /** Returns the values for each execution that is about to happen; null if they are not known. */
    @Nullable
    List<@Nullable Object[]> rows() {
        if (runsBatch) {
            return batch;
        }
        return batch != null && batch.isEmpty() ? Collections.singletonList(values) : null;
    }
}
