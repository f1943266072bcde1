loop { roll("10000d1000000"); }
