package dev.txgate.joins;

import dev.txgate.api.JoinEngine;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Joins inside the application's process, in bounded memory outside its heap. */
public final class DuckDbEngine implements JoinEngine {
    private static final List<String> SETTINGS = List.of("memory", "spill", "folder", DecimalMark.SETTING);

    /** For the service loader. */
    public DuckDbEngine() {}

    @Override
    public String name() {
        return "duckdb";
    }

    @Override
    public Workspace open(Map<String, String> settings) throws SQLException {
        for (String key : settings.keySet()) {
            if (!SETTINGS.contains(key)) {
                throw new SQLException(
                        "duckdb has no setting " + key + "; use " + String.join(", ", SETTINGS), "42000");
            }
        }
        return DuckDbWorkspace.open(settings);
    }
}
