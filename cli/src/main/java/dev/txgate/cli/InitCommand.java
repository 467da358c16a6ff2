package dev.txgate.cli;

import dev.txgate.internal.dbt.DbtChecks;
import dev.txgate.internal.report.PendingFile;
import dev.txgate.internal.report.Words;
import dev.txgate.report.Starter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Writes a first configuration. */
@Command(name = "init", description = "Write a starter file, at --config, of checks that hold on today's data.")
final class InitCommand extends DatabaseCommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Only this table. Repeatable. Default: all in the current schema.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--force", description = "Replace the file if it exists.")
    private boolean force;

    @Option(
            names = "--dbt",
            paramLabel = "PATH",
            description = "Take the checks from the tests of the dbt project in this folder.")
    private @Nullable Path dbt;

    private Path file() {
        return Path.of(Objects.requireNonNullElse(config, "txgate.yaml"));
    }

    @Override
    boolean isGuarded() {
        return false;
    }

    @Override
    void checkOptions() throws BadUsage {
        if (dbt != null && !Files.exists(dbt.resolve("dbt_project.yml"))) {
            throw new BadUsage("--dbt needs the folder that holds dbt_project.yml, and " + dbt + " has none");
        }
        if (dbt != null && !tables.isEmpty()) {
            throw new BadUsage("--table does not go with --dbt; remove one of them");
        }
        if (!force && Files.exists(file())) {
            throw new BadUsage(file() + " exists; name another file with --config, or replace it with --force");
        }
    }

    @Override
    int run(Connection connection) throws SQLException, IOException, BadUsage {
        return dbt == null ? guess(connection) : convert(dbt, connection);
    }

    private int convert(Path project, Connection connection) throws SQLException, IOException, BadUsage {
        try (PendingFile pending = new PendingFile(file())) {
            DbtChecks.Conversion conversion = DbtChecks.write(project, connection, pending.writer());
            conversion.leftOut().forEach(what -> out().println("Left out: " + what));
            if (conversion.checks() == 0) {
                throw new BadUsage(
                        "no test of the project became a check; connect to the schema that holds its models");
            }
            pending.complete();
            out().println("Wrote " + Words.count(conversion.checks(), "check") + " to " + file() + ".");
            return Main.PASSED;
        }
    }

    private int guess(Connection connection) throws SQLException, IOException, BadUsage {
        try (PendingFile pending = new PendingFile(file())) {
            int count;
            try (ProgressLine progress = new ProgressLine(err())) {
                count = Starter.write(connection, tables, progress, pending.writer());
            } catch (IllegalArgumentException e) {
                throw new BadUsage(String.valueOf(e.getMessage()));
            }
            if (count == 0) {
                throw new BadUsage("found no check that holds; connect to a schema that has tables with rows");
            }
            pending.complete();
            out().println("Wrote " + Words.count(count, "check") + " to " + file()
                    + ". Keep those that are rules, and delete the coincidences.");
            return Main.PASSED;
        }
    }
}
