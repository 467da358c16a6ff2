package dev.txgate.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a test on each engine, once for each of its servers, with an empty {@link TestDatabase} as its argument. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@ArgumentsSource(OnEngines.Databases.class)
public @interface OnEngines {
    Engine[] value() default {Engine.H2, Engine.SQLITE, Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL};

    /** Gives the databases. */
    final class Databases implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            Engine[] engines = context.getRequiredTestMethod()
                    .getAnnotation(OnEngines.class)
                    .value();
            return Stream.of(engines).flatMap(Databases::of).map(Arguments::of);
        }

        private static Stream<TestDatabase> of(Engine engine) {
            return engine.isServer()
                    ? Server.of(engine).stream().map(TestDatabase::new)
                    : Stream.of(new TestDatabase(engine));
        }
    }
}
