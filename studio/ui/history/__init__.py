"""Getting work back: the History tab, deleted skills, and the choices after a clash or a failed save."""
