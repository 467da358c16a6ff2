package dev.txgate.testing;

/** The databases that the tests run on. */
public enum Engine {
    H2,
    SQLITE,
    POSTGRESQL,
    MARIADB,
    MYSQL;

    public boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL;
    }

    public boolean isServer() {
        return this != H2 && this != SQLITE;
    }
}
