loop { roll("10000d2! up to 100 times"); }
