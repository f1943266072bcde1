timestamp();
