-- The rule of ../peer.spell, written as a Lua programmer would. Prints the best nanoseconds per cast, and the mean cost.
local die = math.random

local function shift_for(margin)
  if margin <= -6 then return 2
  elseif margin <= -2 then return 1
  elseif margin <= 1 then return 0
  elseif margin <= 3 then return -1
  elseif margin <= 5 then return -2
  elseif margin <= 7 then return -3
  elseif margin <= 9 then return -4 end
  return -5
end

local function cast(who, skill, base)
  local roll = die(6) + die(6) + die(6)
  local margin = skill - roll
  local critical = roll <= 4 or (roll == 5 and skill >= 15) or (roll == 6 and skill >= 16)
  local cost
  if roll == 18 or (roll == 17 and skill <= 15) or margin <= -10 then cost = base + 3
  elseif critical then cost = base - 5
  else cost = base + shift_for(margin) end
  if cost < 0 then cost = 0 end
  if cost > who.fatigue then
    who.hp, who.fatigue = who.hp - (cost - who.fatigue), 0
  else
    who.fatigue = who.fatigue - cost
  end
  return cost, critical or (margin >= 0 and roll < 17)
end

local CASTS, best, mean = 2000000, math.huge, 0
for _ = 1, 5 do
  local who, spent, made, began = { fatigue = 60, hp = 10 }, 0, 0, os.clock()
  for n = 0, CASTS - 1 do
    local cost, succeeds = cast(who, 10 + n % 8, 1 + n % 5)
    spent = spent + cost
    if succeeds then made = made + 1 end
    if who.fatigue == 0 then who.fatigue, who.hp = 60, 10 end
  end
  best, mean = math.min(best, os.clock() - began), spent / CASTS
end
print(best / CASTS * 1e9, mean)
