package dev.verbena.acceptance.interop;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Gives each test a {@link Lab} of its own, and closes it afterwards. */
final class LabExtension extends TypeBasedParameterResolver<Lab> implements BeforeEachCallback, AfterEachCallback {
    private static final Namespace NAMESPACE = Namespace.create(LabExtension.class);

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        String name = context.getRequiredTestClass().getSimpleName() + "/"
                + context.getRequiredTestMethod().getName();
        if (context.getUniqueId().contains("test-template-invocation")) {
            name += "/"
                    + context.getDisplayName().replaceAll("\\W+", " ").strip().replace(' ', '-');
        }
        context.getStore(NAMESPACE).put(Lab.class, new Lab(name));
    }

    @Override
    public Lab resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getStore(NAMESPACE).get(Lab.class, Lab.class);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        Lab lab = context.getStore(NAMESPACE).remove(Lab.class, Lab.class);
        if (lab != null) {
            lab.finish();
        }
    }
}
