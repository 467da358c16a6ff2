package dev.txgate.internal.join;

import dev.txgate.api.JoinEngine.Workspace;
import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.config.DatastoresAndJoins.JoinSource;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Fills a workspace with a join's sources: each datastore on a thread of its own, and meanwhile the files and the
 * guarded connection on the caller's.
 *
 * @param dry whether to read the columns of the databases' tables, and none of their rows
 */
record SourceLoader(Workspace workspace, Datastores pools, SourceReader guarded, boolean dry) {

    static String table(JoinSource input) {
        return input.file() == null ? input.alias() : "txgate_file_" + input.alias();
    }

    /** Throws a {@link ExternalCheckException}, unless the error is the guarded transaction's. */
    void load(List<JoinSource> inputs) throws SQLException {
        Map<Datastore, List<JoinSource>> byStore = new LinkedHashMap<>();
        for (JoinSource input : inputs) {
            if (input.datastore() != null) {
                byStore.computeIfAbsent(input.datastore(), store -> new ArrayList<>())
                        .add(input);
            }
        }
        List<DatastoreRead<Boolean>> visits = new ArrayList<>();
        try {
            byStore.forEach((store, some) ->
                    visits.add(pools.visit(store, guarded.deadline(), subject(some.get(0)), (reader, subject) -> {
                        for (JoinSource input : some) {
                            subject.accept(subject(input));
                            if (!workspace.fetch(
                                    table(input), store.url(), login(store), reader.text(query(input, reader)))) {
                                copy(input, reader);
                            }
                        }
                        return true;
                    })));
            for (JoinSource input : inputs) {
                if (input.datastore() == null) {
                    loadHere(input);
                }
            }
            awaitAll(visits);
        } finally {
            visits.forEach(DatastoreRead::close);
        }
    }

    /** Takes them as they end, so that one that has failed is not kept waiting by one that is slow. */
    private void awaitAll(List<DatastoreRead<Boolean>> visits) throws ExternalCheckException {
        List<DatastoreRead<Boolean>> open = new ArrayList<>(visits);
        while (!open.isEmpty()) {
            CompletableFuture.anyOf(open.stream().map(visit -> visit.result).toArray(CompletableFuture<?>[]::new))
                    .exceptionally(e -> false)
                    .completeOnTimeout(false, guarded.deadline().millisLeft(), TimeUnit.MILLISECONDS)
                    .join();
            DatastoreRead<Boolean> next = open.stream()
                    .filter(visit -> visit.result.isDone())
                    .findFirst()
                    .orElse(open.get(0));
            next.await();
            open.remove(next);
        }
    }

    private void loadHere(JoinSource input) throws SQLException {
        Path file = input.file();
        try {
            if (file != null) {
                workspace.load(table(input), file, input.fileOptions());
            } else {
                copy(input, guarded);
            }
        } catch (SQLException e) {
            if (file == null && guarded.dialect().errors().isTransactionError(guarded.runner(), e)) {
                throw e;
            }
            throw ExternalCheckException.of(
                    subject(input),
                    guarded.deadline().hasPassed() ? guarded.deadline().exceeded() : e,
                    null);
        }
    }

    private void copy(JoinSource input, SourceReader reader) throws SQLException {
        reader.read(query(input, reader) + reader.dialect().writer().unlimited(), rows -> {
            workspace.load(table(input), rows);
            return true;
        });
    }

    private String query(JoinSource input, SourceReader reader) {
        return input.query(reader.table(input.table()))
                + (!dry ? "" : input.filter() == null ? " WHERE 1 = 0" : " AND 1 = 0");
    }

    private static Map<String, String> login(Datastore store) {
        Map<String, String> login = new HashMap<>();
        if (store.user() != null) {
            login.put("user", store.user());
        }
        if (store.password() != null) {
            login.put("password", store.password());
        }
        return login;
    }

    private static String subject(JoinSource input) {
        return "the source " + input.label();
    }
}
