package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbException;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One context's objects of one kind. A handle means nothing in another context, and the lowest free one is used next. */
final class HandleTable<T> {
    /** Makes the object for a handle. */
    interface Factory<T> {
        T create(int handle) throws ErrnoException, IbException;
    }

    /** Frees an object, unless it is still in use. */
    interface Destructor<T> {
        void destroy(T object) throws IbException;
    }

    private final Quota quota;
    private final Destructor<T> destructor;
    private final List<@Nullable T> objects = new ArrayList<>();
    private final BitSet used = new BitSet();

    HandleTable(Quota quota, Destructor<T> destructor) {
        this.quota = quota;
        this.destructor = destructor;
    }

    /** Returns the new object's handle. */
    int add(Factory<T> factory) throws ErrnoException, IbException {
        quota.checkRoom();
        int handle = used.nextClearBit(0);
        T object = factory.create(handle);
        quota.take();
        used.set(handle);
        if (handle == objects.size()) {
            objects.add(object);
        } else {
            objects.set(handle, object);
        }
        return handle;
    }

    @Nullable
    T find(int handle) {
        return handle >= 0 && handle < objects.size() ? objects.get(handle) : null;
    }

    T get(int handle) throws ErrnoException {
        T object = find(handle);
        if (object == null) {
            throw new ErrnoException(
                    Errno.EINVAL,
                    "The context has no " + quota.kind() + " with handle " + Integer.toUnsignedString(handle) + ".");
        }
        return object;
    }

    /** Every handle is below this. */
    int bound() {
        return used.length();
    }

    T destroy(int handle) throws ErrnoException, IbException {
        T object = get(handle);
        destructor.destroy(object);
        objects.set(handle, null);
        used.clear(handle);
        quota.giveBack();
        return object;
    }

    /** Nothing may use the objects any more. */
    void destroyAll() {
        try {
            while (!used.isEmpty()) {
                destroy(used.length() - 1);
            }
        } catch (ErrnoException | IbException e) {
            throw new IllegalStateException("A " + quota.kind() + " outlived its context", e);
        }
    }
}
