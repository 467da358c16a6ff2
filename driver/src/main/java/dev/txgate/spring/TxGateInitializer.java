package dev.txgate.spring;

import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Fits txgate into a Spring Boot application, which finds it by itself. It names the driver for each {@code
 * jdbc:txgate:} URL, opens the gate for migrations, and then verifies each guarded data source.
 */
public final class TxGateInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    /** Creates the initializer. */
    public TxGateInitializer() {}

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        // Only at this later point has a test, or @PropertySource, added its properties.
        context.addBeanFactoryPostProcessor(beans -> {
            GuardedUrls urls = GuardedUrls.complete(context.getEnvironment());
            Migrations migrations = new Migrations(beans, urls);
            beans.addBeanPostProcessor(migrations);
            if (beans instanceof BeanDefinitionRegistry registry) {
                RootBeanDefinition startUp = new RootBeanDefinition(
                        StartUp.class, () -> new StartUp(beans, context.getEnvironment(), urls, migrations));
                startUp.setRole(RootBeanDefinition.ROLE_INFRASTRUCTURE);
                startUp.setLazyInit(false);
                // Ahead-of-time processing cannot generate code for a supplier, and this runs again at start-up.
                startUp.setAttribute("aotProcessingIgnoreRegistration", true);
                registry.registerBeanDefinition(StartUp.class.getName(), startUp);
            }
        });
    }
}
