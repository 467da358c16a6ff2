package dev.txgate.testing;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Describes a type's public API as lines of the form {@code type: declaration}. Each supertype has a line of its own,
 * so that gaining one is an addition and not a change.
 */
public final class ApiSignatures {
    private static final int VISIBLE = Modifier.PUBLIC | Modifier.PROTECTED;
    private static final Set<Class<?>> IMPLIED_SUPERCLASSES = Set.of(Object.class, Record.class, Enum.class);

    private ApiSignatures() {}

    /** Returns no lines for a type that users cannot name. */
    public static List<String> of(Class<?> type) {
        if (!isApi(type)) {
            return List.of();
        }
        List<String> members = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if ((field.getModifiers() & VISIBLE) != 0) {
                members.add(field(field));
            }
        }
        // An inherited method counts if an implementer must write it, or if no other listed type declares it.
        Stream<Method> inherited = Arrays.stream(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) || !isApi(method.getDeclaringClass()));
        Stream.of(Arrays.stream(type.getDeclaredConstructors()), Arrays.stream(type.getDeclaredMethods()), inherited)
                .<Executable>flatMap(executables -> executables)
                .filter(member -> (member.getModifiers() & VISIBLE) != 0 && !member.isSynthetic())
                .map(member -> executable(type, member))
                .filter(line -> !line.matches("public (String toString\\(|int hashCode\\(|boolean equals\\(Object)\\)"))
                .forEach(members::add);
        return Stream.concat(header(type), members.stream().distinct().sorted())
                .map(line -> type.getName() + ": " + line)
                .toList();
    }

    private static boolean isApi(Class<?> type) {
        return (type.getModifiers() & VISIBLE) != 0
                && !type.getName().contains(".internal.")
                && (type.getEnclosingClass() == null || isApi(type.getEnclosingClass()));
    }

    private static Stream<String> header(Class<?> type) {
        List<String> lines = new ArrayList<>();
        lines.add(Modifier.toString(type.getModifiers() & VISIBLE) + " " + kind(type)
                + typeParameters(type.getTypeParameters()));
        Class<?> parent = type.getSuperclass();
        if (parent != null && isApi(parent) && !IMPLIED_SUPERCLASSES.contains(parent)) {
            lines.add("extends " + name(type.getGenericSuperclass()));
        }
        for (int i = 0; i < type.getInterfaces().length; i++) {
            if (isApi(type.getInterfaces()[i])) {
                lines.add((type.isInterface() ? "extends " : "implements ") + name(type.getGenericInterfaces()[i]));
            }
        }
        return lines.stream();
    }

    private static String kind(Class<?> type) {
        if (type.isEnum()) {
            return "enum";
        }
        if (type.isRecord()) {
            return "record";
        }
        String sealed = type.isSealed() ? "sealed " : "";
        if (type.isInterface()) {
            return sealed + (type.isAnnotation() ? "@interface" : "interface");
        }
        int modifiers = type.getModifiers() & (Modifier.STATIC | Modifier.ABSTRACT | Modifier.FINAL);
        return (Modifier.toString(modifiers) + " " + sealed + "class").strip();
    }

    private static String field(Field field) {
        if (field.isEnumConstant()) {
            return "constant " + field.getName();
        }
        int modifiers = field.getModifiers() & (VISIBLE | Modifier.STATIC | Modifier.FINAL);
        String line = Modifier.toString(modifiers) + " " + name(field.getGenericType()) + " " + field.getName();
        boolean text = field.getType() == String.class;
        if (!Modifier.isStatic(modifiers)
                || !Modifier.isFinal(modifiers)
                || !(text || field.getType().isPrimitive())) {
            return line;
        }
        try {
            field.setAccessible(true);
            String value = String.valueOf(field.get(null));
            return line + " = " + (text ? '"' + value.replace("\n", "\\n") + '"' : value);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot read " + field, e);
        }
    }

    private static String executable(Class<?> owner, Executable member) {
        int finality = Modifier.isFinal(owner.getModifiers()) ? 0 : Modifier.FINAL;
        int modifiers = member.getModifiers() & (VISIBLE | Modifier.STATIC | Modifier.ABSTRACT | finality);
        String generics = typeParameters(member.getTypeParameters());
        String parameters = names(member.getGenericParameterTypes(), ", ");
        String exceptions = names(member.getGenericExceptionTypes(), ", ");
        return Modifier.toString(modifiers)
                + (generics.isEmpty() ? " " : " " + generics + " ")
                + (member instanceof Constructor<?>
                        ? "new"
                        : name(((Method) member).getGenericReturnType()) + " " + member.getName())
                + "(" + (member.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")"
                + (exceptions.isEmpty() ? "" : " throws " + exceptions);
    }

    private static String typeParameters(TypeVariable<?>[] variables) {
        if (variables.length == 0) {
            return "";
        }
        return Arrays.stream(variables)
                .map(variable -> variable.getName() + " extends " + names(variable.getBounds(), " & "))
                .map(variable -> variable.replaceFirst(" extends Object$", ""))
                .collect(joining(", ", "<", ">"));
    }

    private static String names(Type[] types, String separator) {
        return Arrays.stream(types).map(ApiSignatures::name).collect(joining(separator));
    }

    private static String name(Type type) {
        return type.getTypeName().replaceAll("\\bjava\\.lang\\.(?=[A-Z])", "");
    }
}
