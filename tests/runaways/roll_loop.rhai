loop { roll("1d6"); }
