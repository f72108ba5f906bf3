#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeinfo>

namespace halogen::detail {

/// Owns what must exist once in a process, such as the pools, the writer thread and HDF5's lock.
/// Halogen's libraries are static, so each shared object that brings a model has its own copy of
/// every static variable; all of them find this one object. It is never destroyed.
class Runtime {
public:
    static Runtime& instance();

    /// The one T, value-initialised at the first call. Any thread may ask; T guards its own
    /// members.
    template <class T>
    T& part() {
        const std::scoped_lock lock(mutex_);
        // By name, as each shared object has its own type_info.
        std::shared_ptr<void>& held = parts_[typeid(T).name()];
        if (!held) held = std::make_shared<T>();
        return *static_cast<T*>(held.get());
    }

private:
    Runtime() = default;

    std::recursive_mutex mutex_;
    std::map<std::string, std::shared_ptr<void>> parts_;
};

/// As Runtime::instance().part<T>(), which it asks only once.
template <class T>
T& process_wide() {
    static T& part = Runtime::instance().part<T>();
    return part;
}

/// Values that last while somebody holds them, by key. Any thread may call it.
template <class Key, class T>
class SharedByKey {
public:
    /// Null if nobody holds one.
    std::shared_ptr<T> find(const Key& key) {
        const std::scoped_lock lock(mutex_);
        const auto found = held_.find(key);
        return found == held_.end() ? nullptr : found->second.lock();
    }

    /// Gives `made` that key, unless one is held under it. Returns the one that has it.
    std::shared_ptr<T> share(const Key& key, std::shared_ptr<T> made) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
        if (auto earlier = held_[key].lock()) return earlier;
        held_[key] = made;
        return made;
    }

private:
    std::mutex mutex_;
    std::map<Key, std::weak_ptr<T>> held_;
};

}  // namespace halogen::detail
