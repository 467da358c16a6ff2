package dev.txgate.internal.catalog;

/**
 * A column's type as a key.
 *
 * @param domain a name for the type and collation; a key passes from one column to another only within a domain
 * @param placeholder a parameter that compares as the column does
 * @param min the least integer, or the least length, that is stored unchanged; for a decimal, its scale
 * @param max the greatest; for a decimal, the digits before its point
 * @param collated whether strings can be equal though their characters differ
 * @param maxCharacter the greatest code point that is certain to be stored and read back as it is
 * @param equality the operator by which the database groups the column's values
 * @param operand a parameter that has the column's type and collation also where it meets no column, as in a function
 * @param functions which functions of the column can be a key
 */
public record KeyColumnType(
        KeyType key,
        String domain,
        String placeholder,
        long min,
        long max,
        boolean collated,
        int maxCharacter,
        String equality,
        String operand,
        KeyFunctions functions) {
    /**
     * The functions that give equal results for all values that the column calls equal, in every session. A write may
     * tell only such a value, and not the stored one.
     */
    public enum KeyFunctions {
        NONE,
        LOWER,
        TEXT,
        TIME
    }

    private static final String UNSIGNED_DECIMAL = "DECIMAL UNSIGNED";

    public static final int ASCII = 0x7f;

    public static final KeyColumnType NONE = of(KeyType.NONE, "?");

    public KeyColumnType(KeyType key, String domain, String placeholder, long min, long max, boolean collated) {
        this(key, domain, placeholder, min, max, collated, Character.MAX_CODE_POINT, "=");
    }

    public KeyColumnType(
            KeyType key,
            String domain,
            String placeholder,
            long min,
            long max,
            boolean collated,
            int maxCharacter,
            String equality) {
        this(key, domain, placeholder, min, max, collated, maxCharacter, equality, placeholder, KeyFunctions.NONE);
    }

    public KeyColumnType withOperand(String typed) {
        return new KeyColumnType(
                key, domain, placeholder, min, max, collated, maxCharacter, equality, typed, functions);
    }

    public KeyColumnType allowing(KeyFunctions allowed) {
        return new KeyColumnType(
                key, domain, placeholder, min, max, collated, maxCharacter, equality, operand, allowed);
    }

    public static KeyColumnType of(KeyType key, String placeholder) {
        return new KeyColumnType(key, key.name(), placeholder, Long.MIN_VALUE, Long.MAX_VALUE, false);
    }

    public static KeyColumnType integer(long min, long max) {
        return new KeyColumnType(KeyType.INTEGER, "INTEGER", "?", min, max, false);
    }

    public static KeyColumnType unsignedDecimal(long precision, long scale) {
        return new KeyColumnType(KeyType.DECIMAL, UNSIGNED_DECIMAL, "?", scale, precision - scale, false);
    }

    public boolean isUnsignedDecimal() {
        return domain.equals(UNSIGNED_DECIMAL);
    }

    public static KeyColumnType signed(int bits) {
        return integer(Long.MIN_VALUE >> (64 - bits), Long.MAX_VALUE >> (64 - bits));
    }

    public static KeyColumnType decimal(String placeholder, long precision, long scale) {
        return new KeyColumnType(KeyType.DECIMAL, "DECIMAL", placeholder, scale, precision - scale, false);
    }

    /** Returns a type whose parameters are cast to the SQL type, and so are rounded as its columns round them. */
    public static KeyColumnType castTo(KeyType key, String sqlType) {
        return new KeyColumnType(key, sqlType, "CAST(? AS " + sqlType + ")", 0, Long.MAX_VALUE, false);
    }
}
