package dev.txgate.cli;

import dev.txgate.cli.output.PendingFile;
import dev.txgate.cli.report.Words;
import dev.txgate.cli.starter.SchemaTable;
import dev.txgate.cli.starter.Starter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

    private Path file() {
        return Path.of(Objects.requireNonNullElse(config, "txgate.yaml"));
    }

    @Override
    boolean isGuarded() {
        return false;
    }

    @Override
    void checkOptions() throws BadUsage {
        if (!force && Files.exists(file())) {
            throw new BadUsage(file() + " exists; name another file with --config, or replace it with --force");
        }
    }

    @Override
    int run(Connection connection) throws SQLException, IOException, BadUsage {
        try (PendingFile pending = new PendingFile(file())) {
            List<SchemaTable> schema = SchemaTable.readAll(connection);
            for (String name : tables) {
                if (schema.stream().noneMatch(table -> table.name().equalsIgnoreCase(name))) {
                    throw new BadUsage("the current schema has no table '" + name + "'");
                }
            }
            Starter starter = new Starter(connection, schema);
            List<SchemaTable> chosen = schema.stream()
                    .filter(table -> tables.isEmpty() || tables.stream().anyMatch(table.name()::equalsIgnoreCase))
                    .toList();
            int count;
            try (ProgressLine progress = new ProgressLine(err())) {
                count = starter.write(chosen, progress, pending.writer());
            }
            if (count == 0) {
                throw new BadUsage("found no check that holds in " + Words.count(chosen.size(), "table")
                        + "; connect to a schema that has tables with rows");
            }
            pending.complete();
            out().println("Wrote " + Words.count(count, "check") + " to " + file()
                    + ". Keep those that are rules, and delete the coincidences.");
            return Main.PASSED;
        }
    }
}
