"""Meteostat's exports, and the tables of its data server, which name each value's source."""

from dataclasses import replace
from datetime import UTC

from bapfate.data.networks.declaration import Network
from bapfate.data.networks.fields import SKY_HIDDEN, Field

METEOSTAT_DAILY = Network(
    name="Meteostat",
    signature=r"\A(station,)?((date|time),(tavg|temp),tmin,tmax,(rhum,)?prcp,sn|year,month,day,temp,temp_source)",
    units={
        "°C": "tavg|tmin|tmax|temp|dwpt",
        "%": "rhum",
        "mm": "prcp|snow",
        "cm": "snwd",
        "°": "wdir",
        "km/h": "wspd|wpgt",
        "hPa": "pres",
        "min": "tsun",
    },
    fields={"cldc": Field("cloud", "oktas", codes=SKY_HIDDEN)},
    unread={"a code": "coco", "text": ".*_source"},
    credit=("Weather data: Meteostat.",),
)

METEOSTAT_HOURLY = replace(
    METEOSTAT_DAILY,
    signature=r"\A(station,)?((date,hour|date|time),temp,(dwpt,)?rhum,prcp,sn|year,month,day,hour,temp,temp_source)",
    zone=UTC,
)
