package dev.txgate.internal.dialect.mysql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The version of a MySQL or MariaDB server.
 *
 * @param number as executable comments spell it, such as 101106
 */
record MySqlVersion(boolean mariaDb, int number) {
    private static final Pattern FORM = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)\\.(\\d+)");

    static MySqlVersion parse(String version) {
        Matcher parts = FORM.matcher(version);
        int number = 0;
        for (int i = 1, groups = parts.lookingAt() ? 3 : 0; i <= groups; i++) {
            number = number * 100 + Integer.parseInt(parts.group(i));
        }
        return new MySqlVersion(version.contains("MariaDB"), number);
    }

    boolean isBefore(int mySql, int mariaDbNumber) {
        return number < (mariaDb ? mariaDbNumber : mySql);
    }

    boolean indexesExpressions() {
        return !isBefore(80013, Integer.MAX_VALUE);
    }
}
