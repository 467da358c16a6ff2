include: [shop.yaml]
