do {} until false;
