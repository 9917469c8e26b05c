-- Hold space to sprint. The chest moves with each `face` command.
local ffi = require("ffi")

local spirant, engine, runner, sprinting, heart_rate, event
local breath = { began = 0, length = 1, strength = 0 }
local distance, speed, heart = 0, 0, 0

---@param result integer
local function check(result)
    if tonumber(result) < 0 then error(ffi.string(spirant.spirant_last_error())) end
end

---Calls a function whose last parameter is for its result.
---@param type string
---@param call fun(out: any): integer
---@return any
local function fetch(type, call)
    local out = ffi.new(type)
    check(call(out))
    return out
end

---@param arguments string[] the folder of the library, and that of the scripts
function love.load(arguments)
    love.window.setMode(640, 360)
    love.window.setTitle("Spirant")
    spirant = require("spirant")(arguments[1])
    local bank = fetch("SpirantBank", function(out)
        return spirant.spirant_bank_compile(arguments[2], out)
    end)
    engine = fetch("SpirantEngine", function(out)
        return spirant.spirant_engine_open(bank, nil, out)
    end)
    runner = fetch("SpirantEmitter", function(out)
        return spirant.spirant_emitter(engine, "runner", out)
    end)
    sprinting = fetch("SpirantVariable", function(out)
        return spirant.spirant_variable(engine, "sprinting", out)
    end)
    heart_rate = fetch("SpirantVariable", function(out)
        return spirant.spirant_variable(engine, "heart_rate", out)
    end)
    event = ffi.new("SpirantEvent", { size = ffi.sizeof("SpirantEvent") })
    check(spirant.spirant_start(engine, runner, "running", nil, 0, nil))
    check(spirant.spirant_watch(engine))
    check(spirant.spirant_bank_release(bank))
end

---@param seconds number
function love.update(seconds)
    local is_sprinting = love.keyboard.isDown("space")
    speed = speed + ((is_sprinting and 6 or 0) - speed) * math.min(4 * seconds, 1)
    distance = distance + speed * seconds
    check(spirant.spirant_set_bool(engine, runner, sprinting, is_sprinting))
    check(spirant.spirant_update(engine))
    while spirant.spirant_next_event(engine, event) == spirant.SPIRANT_OK do
        local is_command = event.kind == spirant.SPIRANT_EVENT_COMMAND
        if is_command and ffi.string(event.short_name) == "face" then
            breath.began = love.timer.getTime() + event.seconds_until_heard
            breath.length = event.arguments[1].value.number
            breath.strength = event.arguments[2].value.number
        end
    end
    heart = fetch("SpirantValue", function(out)
        return spirant.spirant_get(engine, runner, heart_rate, out)
    end).number
end

function love.draw()
    local g = love.graphics
    -- A take is an exhale into an inhale.
    local along = math.min(math.max((love.timer.getTime() - breath.began) / breath.length, 0), 1)
    local chest = 30 - (4 + 12 * breath.strength) * math.sin(along * math.pi)
    local stride, lean = math.sin(2 * distance) * 7 * speed, 3 * speed
    g.clear(0.1, 0.13, 0.17)
    g.setColor(0.3, 0.36, 0.42)
    for post = 0, 8 do g.rectangle("fill", (post * 80 - distance * 60) % 720 - 40, 300, 40, 4) end
    g.setColor(0.9, 0.86, 0.78)
    g.setLineWidth(9)
    g.line(314 + stride, 300, 320, 215, 326 - stride, 300)
    g.circle("fill", 320 + 1.6 * lean, 100, 20)
    g.setColor(0.85, 0.35, 0.3)
    g.ellipse("fill", 320 + lean / 2, 172, chest, 50)
    g.rectangle("fill", 100, 42, 200 * heart, 10)
    g.setColor(0.9, 0.86, 0.78)
    g.setLineWidth(1)
    g.rectangle("line", 100, 42, 200, 10)
    g.print("Hold space to sprint", 20, 16)
    g.print("Heart rate", 20, 40)
end

function love.quit()
    spirant.spirant_engine_destroy(engine)
end
