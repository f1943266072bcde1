loop { cast.skill; margin; clock; }
