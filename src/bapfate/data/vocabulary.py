"""The quantities that bapfate knows: how each is spelt, and which units and values it can have."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf

from bapfate.data.samples import Kind

Range = tuple[float, float]
Units = Mapping[str, Range]


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    """Reads well in prose, with spaces for its underscores."""
    kind: Kind
    spellings: str
    """A regular expression for the whole of a column's plain name, without its unit."""
    units: Units = field(default_factory=dict)
    """The units that it comes in, each with the values that are physically possible. Empty for any."""
    usual: Units = field(default_factory=dict)
    """Its customary units, each with the medians that fit. Empty where customs differ."""
    codes: str = ""
    """Plain names, between bars, that mean it only beside one of its units."""
    title: str | None = None
    """What a code stands for."""


ANY, NOT_NEGATIVE = (-inf, inf), (0, inf)
BY_MASS = dict.fromkeys(("pg/m³", "ng/m³", "µg/m³", "mg/m³"), ANY)
CONCENTRATION = BY_MASS | dict.fromkeys(("ppt", "ppb", "ppm", "ppbC", "ppmC"), ANY)
_ON_FILTER = CONCENTRATION | {"ng": ANY, "pg": ANY}
_COARSE = {"µg/m³": ANY, "mg/m³": ANY}
_ABUNDANT = _COARSE | {"ppb": ANY, "ppm": ANY}
# A little wider than the world's records, which the WMO keeps, and than a sensor's drift.
_HEAT = {"°C": (-95, 70), "°F": (-140, 160), "K": (175, 345)}
_PRESSURE = {"hPa": (300, 1150), "Pa": (30_000, 115_000), "kPa": (30, 115), "mmHg": (225, 860)}
_PRESSURE |= {"inHg": (15, 34)}
_SPEED = {"m/s": (0, 115), "km/h": (0, 410), "kn": (0, 220), "mph": (0, 255)}
_COMPONENT = dict.fromkeys(_SPEED, ANY)
_MOISTURE = {"%": (0.001, 110)}
_COMPASS = {"°": (-180, 360)}
# Reanalyses round dry hours to just below zero.
_RAIN = dict.fromkeys(("mm", "cm", "m", "inch", "mm/h", "mm/day", "m/day", "inch/day"), (-0.01, inf))
_DEPTH = dict.fromkeys(("mm", "cm", "m", "inch"), ANY)
_TIME = dict.fromkeys(("s", "min", "h", "days", "%"), NOT_NEGATIVE)
_ENERGY = dict.fromkeys(("W/m²", "MJ/m²", "J/cm²"), ANY)
_SKY = {"oktas": (0, 9), "tenths": (0, 10), "%": (0, 101)}
_HEIGHT = {"m": (0, 10_000), "km": (0, 10)}
WEATHER_UNITS = {"°C", "°F", "oktas", "mm", "mm/h", "mm/day", *_PRESSURE, *_SPEED, *_ENERGY}
"""At an air station, only weather is measured in these."""

_TRACE = {"ng/m³": (0.005, 25)}
_DUST = {"µg/m³": (2, 500)}
_WARMTH = {"°C": (-40, 30), "K": (230, 320)}
_BAROMETER = {"hPa": (850, 1100), "Pa": (50_000, 110_000)}
_PERCENT = {"%": (10.5, 100)}
_MIXING = {"m": (20, 4000)}

PAHS = {
    "bap": "b[aα]p(yr?)?|ben[zt]s?o?(a|α|alpha|alfa)p[yi]r[eac]e?n[oei]?"
    "|benzoapire|бензо?[аa]пирен|苯并a芘|ヘンソaヒレン",
    "baa": "baa(nt)?|benzo?aant(h?racen[eo]?)",
    "bbf": "bbfl?a?|benzo?bfluoranth?en[eo]?",
    "bjf": "bjfl?a?|benzo?jfluoranth?en[eo]?",
    "bkf": "bkfl?a?|benzo?kfluoranth?en[eo]?",
    "bep": "bep|benzo?ep[yi]ren[eo]?",
    "bghip": "bghip(er?)?|bgp|bper?|benzo?ghiper[yi]len[eo]?",
    "indeno_pyrene": "ip|icd?p|i123cdp|inp|ind|ipy|inden.*p[yi]ren[eo]?",
    "dibenz_anthracene": "d(i?b)?aha?|dba|dibenzo?ahanth?racen[eo]?",
    "chrysene": "chry?|chry[sz]ene?",
    "pyrene": "pyr|p[yi]rene?",
    "fluoranthene": "fla|flt|fluoranth?ene?",
    "fluorene": "flu|flo|fluorene?",
    "anthracene": "anth?|anth?racene?",
    "phenanthrene": "phen?|(ph|f)enanth?rene?",
    "acenaphthene": "ace|acenaphthene?",
    "acenaphthylene": "acy|acenaphthylene?",
    "naphthalene": "naph?|na(ph|f)th?alene?",
    "other_pah": "bb[jk]+f|cor|py|fl|fln|flua|idp|per|cpp|acp|acpy|flur|fluo|ret",
    "pah_sum": r"(sum|suma|total|tot|σ|t|[lmh]mw)?(of)?\d*(pahs?|wwa|pak|haps?)\d*(sum|total|tot)?"
    "|ba?p(teq|eq|e)|[tm]eq|ilcr|.*cancerrisk|epa16|[lmh]mw|σ\\d+|total|sum(a|me)?\\d*|razem|ukupno",
}
PARTICLES = ("pm10", "pm25", "pm1", "suspended_particles")
FAMILIES = ("other_pah", "pah_sum", "hydrocarbons", "halogenated_compounds", "stability", "inversion")
"""Quantities that stand for several things."""

_METALS = {
    **{"Al": "aluminium", "Ba": "barium", "Be": "beryllium", "Bi": "bismuth", "Ca": "calcium"},
    **{"Ce": "cerium", "Co": "cobalt", "Cr": "chromium", "Cu": "copper", "Fe": "iron", "Hg": "mercury"},
    **{"K": "potassium", "La": "lanthanum", "Li": "lithium", "Mg": "magnesium", "Mn": "manganese"},
    **{"Mo": "molybdenum", "Na": "sodium", "Rb": "rubidium", "Sb": "antimony", "Sn": "tin"},
    **{"Sr": "strontium", "Ti": "titanium", "Tl": "thallium", "V": "vanadium", "Zn": "zinc"},
    **{"Zr": "zirconium"},
}
_NON_METALS = {"Br": "bromine", "Cl": "chlorine", "P": "phosphorus", "S": "sulphur", "Se": "selenium"}
_NON_METALS |= {"Si": "silicon"}
ELEMENTS = {
    symbol: Quantity(
        name,
        "pollutant",
        name.replace("ium", "i?um").replace("lph", "l(ph|f)")
        # In any case, these symbols mean nothing else.
        + f"|{symbol.lower()}" * (symbol in ("Cr", "Cu", "Fe", "Hg", "Mn", "Zn")),
        {unit: ANY for unit in _ON_FILTER if unit not in ("mg/m³", "ppb", "ppm")},
        codes=symbol.lower(),
        title=f"{name} (metal)" if symbol in _METALS else None,
    )
    for symbol, name in (_METALS | _NON_METALS).items()
}

_GASES = {
    "no": "no|nitricoxide|nitrogenmonoxide|stickstoffmonoxid",
    "no2": "no2|nitrogendioxide|stickstoffdioxid|dwutlenekazotu|biossidodiazoto|dioxydedazote"
    "|dioxidodenitrogeno",
    "nox": "nox(asno2)?|nitrogenoxides(asnitrogendioxide|asno2)?|oxidesofnitrogen|tlenkiazotu"
    "|ossididiazoto|stickoxide",
    "so2": "so2|sul(ph|f)urdioxide|schwefeldioxid|dwutleneksiarki|biossidodizolfo|dioxydedesoufre",
    "o3": "o3|ox|ozon[eo]?",
    "nh3": "nh3|ammonia",
    "benzene": "c6h6|benz(en[eo]?|ol)|benceno",
    "hydrocarbons": "nmhc|thc|ch4|methane|t?vocs?|toluene?|[mop]*xylenes?|ethy?l?benzene",
}
_IN_PARTICLES = {
    "black_carbon": "e?bc|ec|blackcarbon|elementalcarbon",
    "organic_carbon": "oc|organiccarbon",
    "levoglucosan": "levo(glucosan)?",
    "halogenated_compounds": r"(pcb|p?bde)s?\d*|hcb|[a-z]*hch|(pp|op)?dd[tde]",
    "sulphate": "so42?|sul(ph|f)ate",
    "nitrate": "no3|nitrate",
    "ammonium": "nh4|ammonium",
    "pb": "pb|lead|blei|olow|olovo|piombo|plomo|plomb",
}
_TRACE_METALS = {"as": "as|arsen(ic|ico)?", "cd": "cd|[ck]adm(ium|io)?", "ni": "ni|ni(ck|ch|qu|ki)el"}
_MEAN = "(?:mean|avg|average)?"
_AIR = "(?:air|ambient|outdoor|modelled|luft)?"
_TEMPERATURE = "(?:t|ta|at|temp|temperatur[ea]?|teplota)"


def _weather(name: str, spellings: str, units: Units, usual: Units | None = None, **more: str) -> Quantity:
    return Quantity(name, "weather", spellings, units, usual or {}, **more)


def _extreme(name: str, word: str, others: str, codes: str) -> Quantity:
    word = f"{word}(imum|imal[ae]?|ima)?"
    spellings = f"{_AIR}{_TEMPERATURE}(air|2m|ground)?{word}|{word}{_AIR}{_TEMPERATURE}|{others}"
    return _weather(name, spellings, _HEAT, _WARMTH, codes=codes)


# Where two are spelt alike, the first that fits the unit is meant.
QUANTITIES = (
    *(
        Quantity(name, "pollutant", spelt, _ON_FILTER, _TRACE if name == "bap" else {})
        for name, spelt in PAHS.items()
    ),
    Quantity("pm10", "pollutant", "(pyl|feinstaub)?pm10(particulatematter|mass|total)?", _COARSE, _DUST),
    Quantity("pm25", "pollutant", "(pyl|feinstaub)?pm25(particulatematter|mass|total)?", _COARSE, _DUST),
    Quantity("pm1", "pollutant", "pm1", _COARSE, _DUST),
    Quantity("suspended_particles", "pollutant", "spm|tsp", _COARSE),
    Quantity("co", "pollutant", "co|carbonmonoxide|kohlenmonoxid|monossidodicarbonio", _ABUNDANT),
    *(Quantity(name, "pollutant", spelt, CONCENTRATION) for name, spelt in _GASES.items()),
    *(Quantity(name, "pollutant", spelt, _ON_FILTER) for name, spelt in _IN_PARTICLES.items()),
    *(Quantity(name, "pollutant", spelt, _ON_FILTER, _TRACE) for name, spelt in _TRACE_METALS.items()),
    *ELEMENTS.values(),
    _weather("temperature", "t[0o]2m", _HEAT, _WARMTH, title="temperature at 2 m"),
    _weather("temperature", "tmps", _HEAT, _WARMTH, title="surface temperature"),
    _weather(
        "temperature",
        f"{_MEAN}{_AIR}{_TEMPERATURE}(air|2m|powietrza|vazduha)?{_MEAN}c?"
        "|температура|平均気温|気温|温度|气温|기온",
        _HEAT,
        _WARMTH,
        codes="tg|tm|tmk|tt|tttu",
    ),
    _extreme("minimum_temperature", "min", "最低気温", "tn|tnk|tgk|t10n|min"),
    _extreme("maximum_temperature", "max", "最高気温", "tx|txk|max"),
    _weather("dew_point", "dewp|dwpt|td|d2m|dewpoint(temp|temperature|2m)?|taupunkt", _HEAT, _WARMTH),
    _weather("heating_degrees", "hdd|heatingdegree(s|days?)", {}),
    _weather("humidity", "rh2m", _MOISTURE, _PERCENT, title="relative humidity at 2 m"),
    _weather(
        "humidity",
        f"{_MEAN}(rh|rhum|(rel|relative)?hum(idity|idite|edad)?)(2m)?{_MEAN}|wilgotnosc|umidita|vlhkost"
        "|(rel|relative)?(luft)?feuchte?(igkeit)?|(relativna)?vlaznost|(平均|最小)?(相対|相对)?湿度|влажность|습도",
        _MOISTURE,
        _PERCENT,
        codes="u|ug|un|ux|upm|rf|rftu|hr|ur",
    ),
    _weather(
        "vapour_pressure",
        "vapou?rpressure|(平均)?蒸気圧",
        dict.fromkeys(_PRESSURE, NOT_NEGATIVE),
        codes="vp|vpm",
    ),
    _weather("pressure", "prss", _PRESSURE, _BAROMETER, title="surface pressure"),
    _weather("pressure", "mslp", _PRESSURE, _BAROMETER, title="sea-level pressure"),
    _weather(
        "pressure",
        "p|bp|slp|(air|atmospheric|barometric|surface|sealevel|station)?pres(s|sure|s?ione?)?(msl)?"
        "|cisnienie|luftdruck|(vazdusni)?pritisak|tlak|.*[面地]気圧|气压|давление",
        _PRESSURE,
        _BAROMETER,
        codes="pg|pm|pa|p0|sp|stp|msl|qff|qfe|qnh",
    ),
    _weather(
        "wind_direction",
        f"{_MEAN}(wd|wdir|wdr)(\\d+m?)?(dominant|resultant)?{_MEAN}|.*wind(from)?dir(ec|ection)?((at)?\\d+m?)?{_MEAN}"
        "(dominant|resultant)?|wr|dd|ddvec|dir|direction|(wind)?richt(ung|ing)|windbearing|kierunek(wiatru)?"
        "|(smj?er|pravac)vj?etr[au]|dire[cz][a-z]+(vent|vento|viento)|(смер|правац|направление)ветра"
        "|.*[風风]向|풍향",
        _COMPASS,
        {"°": (0, 360)},
        codes="wind|d|dv",
    ),
    _weather(
        "wind_speed",
        f"{_MEAN}(ws(10)?|wspd|wspm|awnd|(modelled)?wind(speed|spd|velocity)?)(\\d+m)?{_MEAN}|predkoscwiatru|windsnelheid"
        "|windgeschwindigkeit|brzinavj?etra|rychlostvetru|(velocita|velocidad|vitesse)[a-z]*(vent|vento|viento)"
        "|(брзина|скорость)ветра|(平均)?[風风]速|풍속",
        _SPEED,
        codes="f|ff|fg|fh|fm|v|vv|wg|wv|wdsp|speed",
    ),
    _weather(
        "wind_gust",
        "wpgt|(wind)?gusts?(speed)?(10m)?(max)?|windspeed(10m)?max|max(imum)?windspeed|最大(瞬間)?風速",
        _SPEED,
        codes="fx|fxx|mxspd",
    ),
    _weather("eastward_wind", "u10m", _COMPONENT, {"m/s": ANY}, title="eastward wind at 10 m"),
    _weather("northward_wind", "v10m", _COMPONENT, {"m/s": ANY}, title="northward wind at 10 m"),
    _weather("eastward_wind", "u10|windu|uwind|eastwardwind", _COMPONENT),
    _weather("northward_wind", "v10|windv|vwind|northwardwind", _COMPONENT),
    _weather(
        "precipitation",
        "(total)?(rain(fall)?|precip(itations?|itacion|itazion[ei])?|prcp|prec|snowfall)(sum|total)?"
        "|(tot)?rf"
        "|(suma)?opad(y|u|ow)?|niederschlag(s(hohe|summe|menge))?|neerslag|pioggia|lluvia|pluie|padavine|падавине|осадки"
        "|srazky|降水量(の合計)?|降雪量合計",
        _RAIN,
        codes="p|r|r1|rd|rr|rh|rs|rsk|tp",
    ),
    _weather("snow_depth", "snow(depth)?|snwd|最深積雪|積雪", _DEPTH, codes="shktag|sndp"),
    _weather("sunshine", "t?sun|sunshine(duration|hours)?|日照時間", _TIME, codes="sq|sdk|sdso"),
    _weather(
        "radiation",
        "sr|ssrd|(solar|global|shortwave)?radiation(sum)?|radia(zione|cion)(global|solar)e?|globalstrahlung|.*日射量",
        _ENERGY,
        codes="q",
    ),
    _weather("cloud", "clouds?(cover|iness)?(low|mid|high)?|tcc|(平均)?雲量", _SKY, codes="n|ng|nm|vn|cldc"),
    _weather("fog", "(fog|mist)(hours)?", _TIME),
    _weather("visibility", "vis|visib(ility)?", dict.fromkeys(("m", "km"), NOT_NEGATIVE)),
    _weather("mixing_height", "pblh", _HEIGHT, _MIXING, title="boundary-layer height"),
    _weather(
        "mixing_height",
        "a?blh|h?pbl|mlh|mixh|hmix|mixdepth|(planetary)?(boundary|mixing|mixed)(layer)?(height|depth)"
        "|(boundary|mixing)layer|mischungsschichthohe",
        _HEIGHT,
        _MIXING,
        codes="mh|zi",
    ),
    _weather(
        "stability",
        "(atmospheric)?stability(class|index|parameter)?|pasquill(gifford)?(class)?|(monin)?obukhov(length)?"
        "|(bulk)?richardson(number)?|lapserate|(potential)?temp(erature)?gradient|ausbreitungsklasse",
        {},
    ),
    _weather("inversion", "(temperature)?inversion(strength|height|depth)?", {}),
    _weather("friction_velocity", "ustar|zust|frictionvelocity", _SPEED),
    _weather("ventilation", "ventilation(index|coefficient)?", {}),
    # The rest of GDAS1. The first paper writes SHIF and LIDS for SHTF and LISD, and MOFI for the flux's size.
    *(
        _weather(name, code, {}, {unit: medians} if unit else {}, title=title)
        for name, code, unit, medians, title in (
            ("momentum_flux", "umof", "N/m²", ANY, "eastward momentum flux"),
            ("momentum_flux", "vmof", "N/m²", ANY, "northward momentum flux"),
            ("momentum_flux", "mofi", "N/m²", ANY, "momentum flux intensity"),
            ("wind_direction", "mofd", "°", (0, 360), "momentum flux direction"),
            ("heat_flux", "sh[ti]f", "W/m²", ANY, "sensible heat flux"),
            ("heat_flux", "lhtf", "W/m²", ANY, "latent heat flux"),
            ("radiation", "dswf", "W/m²", ANY, "downward short-wave flux"),
            ("lifted_index", "lisd|lids", "K", ANY, "standard lifted index"),
            ("lifted_index", "lib4", "K", ANY, "best four-layer lifted index"),
            ("convection", "cape", "J/kg", ANY, "convective available potential energy"),
            ("convection", "cinh", "J/kg", ANY, "convective inhibition"),
            ("accumulated_precipitation", "tpp6", "m", (0, 0.01), "precipitation in 6 hours"),
            ("accumulated_precipitation", "cpp[6a]", "m", (0, 0.01), "convective precipitation"),
            ("precipitation_type", "crai", None, ANY, "rain (0 or 1)"),
            ("precipitation_type", "csno", None, ANY, "snow (0 or 1)"),
            ("precipitation_type", "cice", None, ANY, "ice (0 or 1)"),
            ("precipitation_type", "cfzr", None, ANY, "freezing rain (0 or 1)"),
            ("cloud", "tcld", "%", (0, 100), "total cloud cover"),
            ("cloud", "lcld", "%", (0, 100), "low cloud cover"),
            ("cloud", "mcld", "%", (0, 100), "middle cloud cover"),
            ("cloud", "hcld", "%", (0, 100), "high cloud cover"),
            ("soil_moisture", "solm", None, ANY, "soil moisture (fraction)"),
        )
    ),
)
