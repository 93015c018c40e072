"""The user's earlier drafts. A browser keeps them too, but another browser would not find those."""

from threading import Lock

from .fields import Fields, Json

MOST_DRAFTS = 20


class Drafts:
    def __init__(self) -> None:
        self._by_id: dict[str, Json] = {}
        self._lock = Lock()

    def keep(self, draft: Fields) -> None:
        key, saved_at = draft.required("id", str), draft.required("savedAt", int)
        draft.part("file").required("source", str)
        with self._lock:
            # Requests may overtake each other.
            if key not in self._by_id or saved_at >= self._by_id[key]["savedAt"]:
                self._by_id[key] = draft.json
            if len(self._by_id) > MOST_DRAFTS:
                del self._by_id[min(self._by_id, key=lambda one: self._by_id[one]["savedAt"])]

    def forget(self, source: str) -> None:
        with self._lock:
            kept = self._by_id.items()
            self._by_id = {key: one for key, one in kept if one["file"]["source"] != source}

    def listed(self) -> list[Json]:
        with self._lock:
            return list(self._by_id.values())
