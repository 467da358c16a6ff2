package dev.txgate.cli;

import dev.txgate.api.Explanation;
import dev.txgate.api.TxGateConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

/** Tells how the checks run. */
@Command(
        name = "explain",
        description = "Show how each check runs at a commit: its queries, key, locks and missing indexes.")
final class ExplainCommand extends DatabaseCommand {
    @Override
    int run(Connection connection) throws SQLException, BadUsage {
        List<Explanation> explanations =
                connection.unwrap(TxGateConnection.class).explain();
        if (explanations.isEmpty()) {
            throw new BadUsage("the mode is off, so no check would run; use enforce or observe");
        }
        out().println(explanations.stream().map(Explanation::toString).collect(Collectors.joining("\n\n")));
        return Main.PASSED;
    }
}
