loop { roll("10000d6kh5000"); }
