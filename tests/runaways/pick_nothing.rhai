pick([]);
