heat_template_version: wallaby
parameters:
  of_data: {type: comma_delimited_list}
  of_text: {type: comma_delimited_list}
  of_items: {type: comma_delimited_list}
  number: {type: number}
  flag: {type: boolean}
  nothing: {type: string}
  defaulted: {type: string, default: fallback}
  pools: {type: json}
  range: {type: string}
resources:
  seen:
    type: OS::Heat::Value
    properties:
      value:
        lists: [{get_param: of_data}, {get_param: of_text}, {get_param: of_items}]
        items: [{get_param: [of_data, 0]}, {get_param: [of_text, 1]}]
        scalars: [{get_param: number}, {get_param: flag}, {get_param: nothing}, {get_param: defaulted}]
        pools: [{get_param: [pools, '0', start]}, {get_param: [pools, 3, start]}]
        length: {str_split: [/, {get_param: range}, 1]}
outputs:
  seen: {value: {get_attr: [seen, value]}}
