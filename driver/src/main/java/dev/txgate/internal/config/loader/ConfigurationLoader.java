package dev.txgate.internal.config.loader;

import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.odcs.ContractReader;
import dev.txgate.internal.config.reader.AuditReader;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.reader.CheckValidator;
import dev.txgate.internal.config.reader.ConfigurationBuilder;
import dev.txgate.internal.config.reader.DatastoreReader;
import dev.txgate.internal.config.reader.TxGateFileReader;
import dev.txgate.internal.config.yaml.ClassPathResource;
import dev.txgate.internal.config.yaml.ConfigError;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.ConfigResource;
import dev.txgate.internal.config.yaml.FileResource;
import dev.txgate.internal.config.yaml.ParserLimits;
import dev.txgate.internal.config.yaml.ResourceLocator;
import dev.txgate.internal.config.yaml.SourceLocation;
import dev.txgate.internal.config.yaml.YamlReader;
import dev.txgate.internal.config.yaml.YamlValue;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads a configuration from its files.
 *
 * <p>The {@link ResourceLocator} finds files, the {@link YamlReader} parses them, and the {@link TxGateFileReader} or the
 * {@link ContractReader} adds each document to a {@link ConfigurationBuilder}. The main files are read first and then those they include, each file once. Reading goes
 * on past a fault, so that one exception lists them all.
 */
public final class ConfigurationLoader {
    private final ResourceLocator locator;
    private final ConfigErrors problems = new ConfigErrors();
    private final YamlReader yaml = new YamlReader();
    private final ConfigurationBuilder builder = new ConfigurationBuilder();
    private final TxGateFileReader documents;
    private final ContractReader contracts;
    private final Set<String> seen = new HashSet<>();
    private final Queue<ConfigResource> pending = new ArrayDeque<>();

    private ConfigurationLoader(ResourceLocator locator, CheckValidator validator) {
        this.locator = locator;
        CheckReader checks = new CheckReader(validator, problems);
        this.documents = new TxGateFileReader(
                builder, checks, new AuditReader(), new DatastoreReader(), new ArrayList<>(), problems);
        this.contracts = new ContractReader(builder, checks, locator, yaml);
    }

    /**
     * Loads a file, a folder of files, or {@code classpath:NAME}.
     *
     * @param location null for {@code txgate.yaml} on the class path, or else in the working folder
     * @throws GateException TG003, with each problem as {@code file:line: cause; fix}
     */
    public static Configuration load(@Nullable String location, CheckValidator validator) throws GateException {
        return read(location, validator).configuration();
    }

    /** A configuration, and a text that changes whenever that of its files does. */
    public record Loaded(Configuration configuration, String fingerprint) {}

    /** Loads as {@link #load} does. */
    public static Loaded read(@Nullable String location, CheckValidator validator) throws GateException {
        ResourceLocator locator = new ResourceLocator(ClassPathResource.root(), new FileResource(Path.of("")));
        ConfigurationLoader loader = new ConfigurationLoader(locator, validator);
        return new Loaded(loader.loadFrom(location), loader.yaml.fingerprint());
    }

    static Configuration load(@Nullable String location, CheckValidator validator, ResourceLocator locator)
            throws GateException {
        return new ConfigurationLoader(locator, validator).loadFrom(location);
    }

    private Configuration loadFrom(@Nullable String location) throws GateException {
        problems.run(() ->
                enqueue(location == null || location.isBlank() ? locator.byDefault() : locator.configured(location)));
        problems.throwIfAny();
        SourceLocation main = SourceLocation.whole(pending.element().toString());

        readNext(pending.size());
        builder.settleMode();
        readNext(ParserLimits.FILES);
        contracts.finish();
        Configuration configuration = documents.finish();
        problems.throwIfAny();
        if (configuration.checks().isEmpty() && configuration.mode() != Mode.OFF) {
            problems.add(new ConfigError(main, "the configuration has no check", "add one, or set 'mode: off'"));
            problems.throwIfAny();
        }
        return configuration;
    }

    private void readNext(int count) {
        for (int i = 0; i < count && !pending.isEmpty() && !yaml.isExhausted(); i++) {
            ConfigResource file = pending.remove();
            problems.run(() -> yaml.read(file).forEach(document -> problems.run(() -> read(document, file))));
        }
    }

    private void read(YamlValue document, ConfigResource file) {
        if (ContractReader.isContract(document)) {
            contracts.read(document, file);
            return;
        }
        Set<String> locations = new HashSet<>();
        for (YamlValue include : documents.read(document, file)) {
            problems.run(() -> {
                if (locations.add(include.name())) {
                    enqueue(locator.find(include.name(), file.folder(), include.place()));
                }
            });
        }
    }

    private void enqueue(List<ConfigResource> files) {
        for (ConfigResource file : files) {
            if (seen.size() == ParserLimits.FILES && !seen.contains(file.identity())) {
                throw new ConfigError(
                        SourceLocation.whole(file.toString()),
                        "the configuration has more than " + ParserLimits.FILES + " files",
                        "put more checks in each");
            }
            if (seen.add(file.identity())) {
                pending.add(file);
            }
        }
    }
}
