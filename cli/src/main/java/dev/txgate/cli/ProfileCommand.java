package dev.txgate.cli;

import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.report.TextReport;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Describes the data of a join or a table. */
@Command(name = "profile", description = "Show each field's nulls, distinct values, minimum and maximum.")
final class ProfileCommand extends DatabaseCommand {
    @Parameters(paramLabel = "NAME", description = "A join, or a table of the database.")
    private String name = "";

    @Override
    int run(Connection connection) throws SQLException {
        out().print(TextReport.profile(connection.unwrap(TxGateConnection.class).profile(name)));
        out().flush();
        return Main.PASSED;
    }
}
